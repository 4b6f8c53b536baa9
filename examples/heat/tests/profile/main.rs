//! The solver is right, and scope-profiler reads its profile as we do.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use scope_tests::{Run, Scratch, call_paths, inspect, python, scope_import};
use serde_json::{Value, json};

const STEPS: u64 = 12;
const SOLVE: &str = "heat::simulate > heat::solver::Solver::step > heat::solver::Solver::solve";

/// Runs the solver, and returns its error.
fn heat(scratch: &Scratch, points: u32, steps: u64, threads: u32) -> f64 {
    let mut heat = scratch.command(env!("CARGO_BIN_EXE_heat"));
    heat.args([points.to_string(), steps.to_string()]);
    heat.env("OMP_NUM_THREADS", threads.to_string());
    let printed = heat.env("OMP_WAIT_POLICY", "passive").succeeds();
    assert_eq!(printed.stderr, "");
    let (_, result) = printed.stdout.split_once(": ").unwrap();
    result.split(' ').next().unwrap().parse().unwrap()
}

fn import(scratch: &Scratch) -> PathBuf {
    let profile = scratch.join("profile.h5");
    let mut import = scope_import();
    import
        .arg(scratch.join("traces"))
        .arg("-o")
        .arg(&profile)
        .succeeds();
    profile
}

/// It knows no parents across threads, so `paths` are those within each thread.
fn assert_upstream_agrees(input: &Path, ours: &Value, paths: &BTreeMap<String, u64>) {
    let mut upstream = python();
    let theirs = upstream
        .args(["-c", include_str!("upstream.py")])
        .arg(input)
        .succeeds()
        .json();
    let figures = |region: &Value| {
        let keys = [
            "calls",
            "total_ns",
            "min_ns",
            "max_ns",
            "exclusive_ns",
            "file",
            "line",
        ];
        let figures = BTreeMap::from(keys.map(|key| (key, region[key].clone())));
        (region["name"].as_str().unwrap().to_owned(), figures)
    };
    let regions: BTreeMap<_, _> = ours["regions"]
        .as_array()
        .unwrap()
        .iter()
        .map(figures)
        .collect();
    assert_eq!(theirs["regions"], json!(regions));
    assert_eq!(theirs["paths"], json!(paths));
}

#[test]
fn the_error_falls_fourfold_when_spacing_and_time_step_halve() {
    let scratch = Scratch::new();
    let ratio = heat(&scratch, 63, 20, 1) / heat(&scratch, 127, 40, 2);
    assert!((3.8..4.2).contains(&ratio), "{ratio}");
}

#[test]
fn upstream_finds_fortran_in_rust_in_fortran_with_our_numbers_in_both_formats() {
    let scratch = Scratch::new();
    heat(&scratch, 64, STEPS, 1);
    let ours = inspect(scratch.join("traces"));
    let paths = call_paths(&ours);
    let iterations = paths[&format!("{SOLVE} > stencil > stencil_columns")];
    assert!(iterations > STEPS);
    assert_eq!(paths[SOLVE], STEPS);
    assert_eq!(paths[&format!("{SOLVE} > dot")], 2 * iterations + STEPS);
    assert_eq!(paths[&format!("{SOLVE} > axpby")], 3 * iterations + STEPS);
    assert_eq!(paths["heat::simulate > compare > heat::exact::solution"], 1);

    assert_upstream_agrees(&scratch.join("traces"), &ours, &paths);
    assert_upstream_agrees(&import(&scratch), &ours, &paths);
}

#[test]
fn a_threaded_run_is_one_tree_and_upstream_reads_its_threads_with_our_numbers() {
    let scratch = Scratch::new();
    heat(&scratch, 64, STEPS, 3);
    let ours = inspect(scratch.join("traces"));
    assert_eq!(ours["teams"].as_array().unwrap().len(), 1);
    let mut paths = call_paths(&ours);
    let mut of_workers = 0;
    for (path, stencils) in paths.clone() {
        if path.ends_with("> stencil") {
            let columns = paths.insert(format!("{path} > stencil_columns"), stencils);
            assert_eq!(columns, Some(3 * stencils));
            of_workers += 2 * stencils;
        }
    }
    assert_eq!(paths.insert("stencil_columns".into(), of_workers), None);

    assert_upstream_agrees(&import(&scratch), &ours, &paths);
}

#[test]
fn regions_of_both_languages_point_at_their_lines_from_the_workspace_root() {
    let scratch = Scratch::new();
    heat(&scratch, 64, STEPS, 1);
    let ours = inspect(scratch.join("traces"));
    let regions = ours["regions"].as_array().unwrap();
    for (name, file, text) in [
        (
            "dot",
            "examples/heat/src/kernels.F90",
            "SCOPE_BEGIN(\"dot\")",
        ),
        (
            "heat::simulate",
            "examples/heat/src/main.rs",
            "fn simulate(",
        ),
    ] {
        let region = regions
            .iter()
            .find(|region| region["name"] == name)
            .unwrap();
        assert_eq!(region["file"], file);
        let source = std::fs::read_to_string(scope_tests::root().join(file)).unwrap();
        let line = source.lines().position(|line| line.contains(text)).unwrap() + 1;
        assert_eq!(region["line"], line);
    }
}

#[test]
fn each_step_is_a_frame_whose_iterations_add_up_to_the_profile() {
    let scratch = Scratch::new();
    heat(&scratch, 64, STEPS, 1);
    let mut export = scope_import();
    export.args(["export", "frames-json", "traces", "-o", "frames.json"]);
    export.current_dir(scratch.path()).succeeds();
    let exported = std::fs::read(scratch.join("frames.json")).unwrap();
    let exported: Value = serde_json::from_slice(&exported).unwrap();
    let scalar = |name: &str| -> Vec<f64> {
        let names = exported["frame_metric_names"].as_array().unwrap();
        let column = names.iter().position(|other| other == name).unwrap();
        let frames = exported["ranks"][0]["frames"].as_array().unwrap().iter();
        frames
            .map(|frame| frame["scalars"][column].as_f64().unwrap())
            .collect()
    };

    assert_eq!(
        scalar("step"),
        Vec::from_iter((0..STEPS).map(|step| step as f64))
    );
    assert!(scalar("residual").iter().all(|&r| r > 0.0 && r <= 1e-8));
    let stencils = call_paths(&inspect(scratch.join("traces")))[&format!("{SOLVE} > stencil")];
    assert_eq!(scalar("iterations").iter().sum::<f64>(), stencils as f64);
}

#[test]
fn samples_name_and_quote_the_hottest_line_of_the_fortran_kernels() {
    let scratch = Scratch::new();
    let mut heat = scratch.command(env!("CARGO_BIN_EXE_heat"));
    // With few samples, any line may have the most. And on a busy machine, the hotspot of several
    // threads is where they wait for each other.
    heat.envs([("SCOPE_SAMPLE_RATE", "4000"), ("OMP_NUM_THREADS", "1")]);
    heat.args(["160", "30"]).succeeds();
    let profile = import(&scratch);

    let json = inspect(&profile);
    let mut findings = json["findings"].as_array().unwrap().iter();
    let kernels = "examples/heat/src/kernels.F90";
    let names_a_line = |it: &&Value| {
        it["evidence"]
            .as_str()
            .unwrap()
            .contains("hottest line is kernels.F90:")
    };
    let hotspot = findings
        .find(names_a_line)
        .unwrap_or_else(|| panic!("{}", json["findings"]));
    let kernels = scope_tests::root().join(kernels).canonicalize().unwrap();
    assert_eq!(hotspot["file"].as_str(), kernels.to_str());
    let source = std::fs::read_to_string(kernels).unwrap();
    let line = source
        .lines()
        .nth(hotspot["line"].as_u64().unwrap() as usize - 1)
        .unwrap();
    assert!(
        line.contains(" = ") && line.contains('*'),
        "no arithmetic: {line}"
    );

    let mut inspect = scope_import();
    let text = inspect
        .arg("inspect")
        .arg(profile)
        .current_dir(scope_tests::root())
        .succeeds()
        .stdout;
    assert!(text.contains(line.trim()), "{text}");
}
