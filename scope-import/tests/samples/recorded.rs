//! A real program, whose lines measure their own CPU time, so that a busy machine changes nothing.

use scope_tests::{Run, Scratch};

use crate::support::*;

/// The function and the region of each line that the program prints.
const PLACES: [(&str, Option<&str>); 4] = [
    ("kernel", Some("solve")),
    ("inlined", Some("solve")),
    ("kernel", Some("solve")),
    ("main", None),
];

fn every_line_is_within_sampling_error(setting: Option<&str>) {
    let scratch = Scratch::mappable();
    std::fs::create_dir(scratch.join("traces")).unwrap();
    let source = scratch.write("shares.c", include_str!("shares.c"));
    let program = scratch.c("gcc", source, &["-O1", "-g"]);
    let mut program = scratch.command(program);
    program
        .env("SCOPE_SAMPLE", "1")
        .envs(setting.map(|name| (name, "1")));
    let printed = match setting {
        Some("SCOPE_JOURNAL") => {
            let printed = program.fails();
            // A journal that was taken elsewhere has only the copy of the program beside it.
            let moved = Scratch::mappable();
            std::fs::rename(scratch.join("traces"), moved.join("run")).unwrap();
            std::fs::remove_file(program.get_program()).unwrap();
            assert_has(&moved.text("inspect run"), &["kernel ", "shares.c:"]);
            std::fs::rename(moved.join("run"), scratch.join("traces")).unwrap();
            scratch.text("recover traces");
            printed
        }
        _ => program.succeeds(),
    };
    let truth = printed.stdout.lines().map(|line| {
        let (line, seconds) = line.split_once(' ').unwrap();
        (
            line.parse::<u64>().unwrap(),
            seconds.parse::<f64>().unwrap(),
        )
    });
    let truth = Vec::from_iter(truth);
    assert_eq!(truth.len(), PLACES.len());
    let all: f64 = truth.iter().map(|it| it.1).sum();

    let (json, text) = (scratch.json("traces"), scratch.text("inspect traces"));
    let samples = &json["samples"];
    assert!(samples["count"].as_u64().unwrap() > 100, "{text}");
    for ((line, seconds), (function, region)) in truth.into_iter().zip(PLACES) {
        let mut rows = samples["lines"].as_array().unwrap().iter();
        let row = rows.find(|row| row["line"] == line).expect(&text);
        assert_eq!(
            (row["function"].as_str(), row["region"].as_str()),
            (Some(function), region)
        );
        let [share, margin] = ["own_share", "own_margin"].map(|key| row[key].as_f64().unwrap());
        // The margin is two standard deviations, which a test would exceed too often.
        let truth = seconds / all;
        assert!(
            (share - truth).abs() < 2.5 * margin,
            "line {line} has {truth}:\n{text}"
        );
    }
    assert_has(
        &text,
        &["TIMED(0, 80 * TURNS, (void)0);", "sizeof buffer));  (~"],
    );
    assert!(!samples["functions"].to_string().contains("_start"));
}

#[test]
fn every_line_of_a_program_with_known_shares_is_within_sampling_error_of_the_truth() {
    every_line_is_within_sampling_error(None);
}

#[test]
fn so_is_every_line_in_summary_mode() {
    every_line_is_within_sampling_error(Some("SCOPE_SUMMARY"));
}

#[test]
fn so_is_every_line_of_a_killed_run_that_is_recovered_from_its_journal() {
    every_line_is_within_sampling_error(Some("SCOPE_JOURNAL"));
}
