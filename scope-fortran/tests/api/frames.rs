//! Frames and the timer table. The Fortran and the C program record the same two frames.

use std::fs;
use std::sync::LazyLock;

use scope_tests::{FLANG, GFORTRAN, Run, Scratch};
use serde_json::{Value, json};

use crate::program::{Module, Program};

fn fortran(label: &str, compiler: &[&str]) -> Program {
    let sources = ["conformance/support.f90", "frames.f90"];
    Program::fortran(label, Module::Bridged, compiler, &sources)
}

static PROGRAMS: LazyLock<[Program; 3]> = LazyLock::new(|| {
    [
        fortran("frames", &[GFORTRAN, "-fcheck=all"]),
        fortran("frames-i8", &[GFORTRAN, "-fdefault-integer-8"]),
        Program::c("frames-c", &["cc", "-std=c99"], "frames.c"),
    ]
});

fn export(program: &Program, case: &str) -> Value {
    let directory = Scratch::new();
    let settings = "[profiling]\nenabled = true\noutput = 'steps'\nmemory_samples = true\n";
    let settings = directory.write("scope.toml", settings);
    let printed = program
        .case(&directory, case)
        .env("SCOPE_CONFIG", settings)
        .succeeds();
    assert_eq!(printed.stderr, "");
    serde_json::from_slice(&fs::read(directory.join("steps.json")).unwrap()).unwrap()
}

fn check_values(program: &Program) {
    let export = export(program, "");
    let frames = &export["ranks"][0]["frames"];
    let scalar = |frame: usize, name: &str| {
        let names = export["frame_metric_names"].as_array().unwrap();
        frames[frame]["scalars"][names.iter().position(|n| n == name).unwrap()]
            .as_f64()
            .unwrap()
    };
    let time = |frame: usize, path: &str| {
        frames[frame]["regions"]
            .pointer(&format!("/{path}/inclusive"))
            .unwrap()
            .as_f64()
            .unwrap()
    };
    assert_eq!(export["total_frames"], 2);
    assert_eq!([scalar(0, "step"), scalar(1, "step")], [7.0, 2f64.powi(33)]);
    let set = ["residual", "single", "iterations", "cells"].map(|name| scalar(0, name));
    assert_eq!(set, [0.5, 0.25, 12.0, 2f64.powi(40)]);
    let heap = |frame| ["model_heap_bytes", "heap_secondary_bytes"].map(|name| scalar(frame, name));
    assert_eq!([heap(0), heap(1)], [[100.0, 200.0], [2f64.powi(35), 0.0]]);
    assert!(
        [
            1e-9,
            time(0, "solve/sweep"),
            scalar(0, "so far"),
            scalar(0, "wall_step")
        ]
        .is_sorted()
    );
    assert_eq!(
        [time(0, "added"), time(1, "added"), time(1, "overwritten")],
        [1.5, 0.0, 2.5]
    );
}

fn check_declarations(program: &Program) {
    let declared = export(program, "declared");
    assert_eq!(declared["frame_metric_names"], json!(["residual", "step"]));
    let paths = [
        "added",
        "never",
        "never/timed",
        "overwritten",
        "solve",
        "solve/sweep",
    ];
    assert_eq!(declared["region_paths"], json!(paths));

    let bare = export(program, "no scalars");
    assert_eq!(bare["frame_metric_names"], json!([]));
    assert!(
        bare["region_paths"]
            .as_array()
            .unwrap()
            .contains(&json!("fft"))
    );
}

/// The cells of the row of `name`, and its place in the table.
fn row<'a>(table: &'a str, name: &str) -> (usize, Vec<&'a str>) {
    let rows = table
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>());
    let found = rows
        .enumerate()
        .find(|(_, cells)| cells.first() == Some(&name));
    found.unwrap_or_else(|| panic!("no {name} in {table}"))
}

fn check_table(program: &Program) {
    let table = program.run("table").1.stdout;
    assert!(
        table.starts_with("before\n") && table.ends_with("\nafter\n"),
        "{table}"
    );
    assert!(
        table.contains('─') && table.contains("exclusive"),
        "{table}"
    );
    assert_eq!(row(&table, "sweep").1[1], "3");
    assert!(
        row(&table, "overwritten").0 < row(&table, "added").0,
        "{table}"
    );
    assert_eq!(row(&program.run("late table").1.stdout, "sweep").1[1], "3");
}

fn check_options(program: &Program) {
    let table = fs::read_to_string(program.run("options").0.join("table.txt")).unwrap();
    assert!(
        table.is_ascii() && table.contains("\nTwo steps\n"),
        "{table}"
    );
    assert!(!table.contains("exclusive"), "{table}");
    assert!(
        row(&table, "added").0 < row(&table, "overwritten").0,
        "{table}"
    );
    assert!(
        row(&table, "added").1.contains(&"12.5%"),
        "1.5 of 12: {table}"
    );
}

#[test]
fn steps_scalars_and_times_reach_the_export() {
    PROGRAMS.iter().for_each(check_values);
}

#[test]
fn declared_scalars_and_paths_shape_the_export() {
    PROGRAMS.iter().for_each(check_declarations);
}

#[test]
fn the_table_keeps_its_place_in_the_output_and_outlives_finalize() {
    PROGRAMS.iter().for_each(check_table);
}

#[test]
fn each_option_changes_the_table() {
    PROGRAMS.iter().for_each(check_options);
}

#[test]
#[ignore = "needs flang-19; run by scripts/test --full"]
fn frames_work_with_flang() {
    let program = fortran("frames-flang", &[FLANG]);
    for check in [check_values, check_declarations, check_table, check_options] {
        check(&program);
    }
}
