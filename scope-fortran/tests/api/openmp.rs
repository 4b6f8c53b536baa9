//! OpenMP in a program that links the library, with each runtime.

use std::collections::BTreeMap;
use std::fs;
use std::sync::LazyLock;

use scope_tests::{Run, Scratch, call_paths, inspect, scope_import};
use serde_json::Value;

use crate::program::{Program, test_source};

const MS: f64 = 1e6;
const CONSTRUCTS: [&str; 4] = ["combined", "nested", "tasks", "cancelled"];

static GCC: LazyLock<Program> = LazyLock::new(|| build("gomp", &["gcc"]));

fn build(label: &str, compiler: &[&str]) -> Program {
    let compiler = [compiler, &["-g", "-O2", "-fopenmp"]].concat();
    Program::c(label, &compiler, "openmp.c")
}

/// Runs `cases`, which check their own results.
fn record(program: &Program, cases: &[&str], settings: &[(&str, &str)]) -> Value {
    record_with_output(program, cases, settings).0
}

fn record_with_output(
    program: &Program,
    cases: &[&str],
    settings: &[(&str, &str)],
) -> (Value, String) {
    let directory = Scratch::new();
    let mut run = directory.command(program.path());
    run.args(cases).env("SCOPE_OPENMP", "1");
    run.envs([("OMP_CANCELLATION", "true"), ("OMP_WAIT_POLICY", "passive")]);
    let printed = run.envs(settings.iter().copied()).succeeds();
    assert_eq!(printed.stderr, "");
    (inspect(directory.path()), printed.stdout)
}

/// The line that ends in this comment.
fn line(comment: &str) -> usize {
    let source = fs::read_to_string(test_source("openmp.c")).unwrap();
    let is_it = |line: &str| line.ends_with(&format!("/* {comment} */"));
    source.lines().position(is_it).unwrap() + 1
}

/// The path of a thread's share of the region at that comment.
fn share(function: &str, comment: &str) -> String {
    let place = format!("{function}:{}", line(comment));
    format!("omp parallel {place} > omp work {place}")
}

#[track_caller]
fn row<'a>(rows: &'a Value, key: &str, value: impl Into<Value>) -> &'a Value {
    let value = value.into();
    let found = rows
        .as_array()
        .unwrap()
        .iter()
        .find(|row| row[key] == value);
    found.unwrap_or_else(|| panic!("no {key} is {value}: {rows}"))
}

fn ms(ns: &Value) -> f64 {
    ns.as_f64().unwrap() / MS
}

#[track_caller]
fn assert_calls(paths: &BTreeMap<String, u64>, path: &str, calls: u64) {
    assert_eq!(paths.get(path), Some(&calls), "{path} in {paths:#?}");
}

fn assert_every_construct_is_recorded_once(program: &Program) {
    let recorded = record(program, &CONSTRUCTS, &[]);
    let paths = call_paths(&recorded);
    let loops = [
        ("static", 8),
        ("dynamic", 8),
        ("guided", 8),
        ("runtime", 8),
        ("sections", 2),
    ];
    for (comment, calls) in loops {
        let (share, name) = (
            share("combined", comment),
            format!("omp parallel combined:{}", line(comment)),
        );
        assert_calls(&paths, &name, 1);
        assert_calls(&paths, &share, 2);
        assert_calls(&paths, &format!("{share} > inside"), calls);
        let region = row(&recorded["regions"], "name", name);
        assert!(region["file"].as_str().unwrap().ends_with("openmp.c"));
        assert_eq!(region["line"], line(comment));
    }
    let [outer, inner] = ["outer", "inner"].map(|it| share("nested", it));
    assert_calls(&paths, &format!("{outer} > inside"), 2);
    assert_calls(&paths, &format!("{outer} > {inner} > inside"), 4);
    let sleeper = format!(
        "{} > omp task tasks:{}",
        share("tasks", "sleepers"),
        line("sleeper")
    );
    assert_calls(&paths, &format!("{sleeper} > inside"), 4);
    let longest = paths.keys().map(|it| it.split(" > ").count()).max();
    assert!(
        longest <= Some(6),
        "tasks that recurse add no depth: {paths:#?}"
    );
    assert_eq!(recorded["open"], serde_json::json!([]));
    assert_eq!(recorded["warnings"], serde_json::json!([]));

    // The tasks run at the closing barrier, and are work all the same.
    let sleepers = row(&recorded["openmp"]["regions"], "line", line("sleepers"));
    assert!(ms(&sleepers["work_ns"]) >= 200.0, "{sleepers}");
    let cancelled = format!("{} > [", share("cancelled", "cancelled"));
    let waits = paths
        .iter()
        .filter(|(path, _)| path.starts_with(&cancelled));
    assert!(waits.map(|it| it.1).sum::<u64>() >= 3, "{paths:#?}");
}

fn assert_waits_are_apart_from_work(program: &Program) {
    let (recorded, printed) = record_with_output(program, &["uneven"], &[]);
    let openmp = &recorded["openmp"];
    let [main, worker] = [0, 1].map(|index| &openmp["threads"][index]);
    // Each thread has timed its own work. The margin is less than either thread's wait.
    let worked: [&str; 2] = printed.trim().split_once(' ').unwrap().into();
    for (thread, own_ms) in [main, worker].into_iter().zip(worked) {
        let excess = ms(&thread["work_ns"]) - own_ms.parse::<f64>().unwrap();
        assert!((-1.0..190.0).contains(&excess), "{printed}{openmp}");
    }
    assert!(ms(&main["inner_wait_ns"]) > 400.0, "{openmp}");
    assert!(ms(&worker["closing_wait_ns"]) > 150.0, "{openmp}");
    assert!(ms(&openmp["serial_ns"]) >= 100.0, "{openmp}");
    let uneven = row(&recorded["findings"], "rule", "openmp_imbalance");
    let lines = line("lopsided")..=line("lopsided") + 1;
    assert!(
        lines.contains(&(uneven["line"].as_u64().unwrap() as usize)),
        "{uneven}"
    );
}

#[test]
fn each_construct_of_gcc_is_a_region_in_which_the_workers_calls_nest() {
    assert_every_construct_is_recorded_once(&GCC);
}

#[test]
fn each_threads_waits_are_measured_apart_from_its_work() {
    assert_waits_are_apart_from_work(&GCC);
}

#[test]
#[ignore = "needs clang and libomp"]
fn llvms_runtime_records_the_same() {
    let program = build("ompt", &["clang-19"]);
    assert_every_construct_is_recorded_once(&program);
    assert_waits_are_apart_from_work(&program);
}

#[test]
#[ignore = "needs libomp"]
fn nothing_is_counted_twice_when_llvms_runtime_serves_gccs_calls() {
    const LIBOMP: &str = "/usr/lib/llvm-19/lib/libomp.so";
    let paths = |program, settings| call_paths(&record(program, &["combined", "nested"], settings));
    let expected = paths(&GCC, &[]);
    // The runtime finds our tool only in a program that was linked for it.
    let linked = build("gomp-libomp", &["gcc", "-Wl,--no-as-needed", LIBOMP]);
    assert_eq!(paths(&linked, &[]), expected);
    assert_eq!(paths(&GCC, &[("LD_PRELOAD", LIBOMP)]), expected);
}

#[test]
fn without_the_setting_the_trace_has_only_the_programs_regions() {
    let recorded = record(&GCC, &CONSTRUCTS, &[("SCOPE_OPENMP", "")]);
    assert_eq!(
        Vec::from_iter(call_paths(&recorded).into_keys()),
        ["inside"]
    );
    assert_eq!(recorded["openmp"], Value::Null);
}

#[test]
fn an_entry_point_that_we_do_not_know_passes_through() {
    let recorded = record(&GCC, &["unknown"], &[]);
    assert_eq!(
        Vec::from_iter(call_paths(&recorded).into_keys()),
        ["inside"]
    );
}

#[test]
fn a_summary_still_has_each_threads_work() {
    let recorded = record(&GCC, &["uneven"], &[("SCOPE_SUMMARY", "1")]);
    let openmp = &recorded["openmp"];
    assert_eq!(
        (&openmp["by_execution"], &openmp["threads_per_rank"]),
        (&false.into(), &2.into())
    );
    assert!(ms(&openmp["threads"][1]["work_ns"]) >= 599.0, "{openmp}");
    assert!(
        ms(&openmp["threads"][1]["closing_wait_ns"]) > 150.0,
        "{openmp}"
    );
}

#[test]
fn a_stripped_programs_regions_are_named_by_its_file_and_an_offset() {
    let program = build("gomp-stripped", &["gcc", "-s"]);
    let paths = call_paths(&record(&program, &["combined"], &[]));
    let forks = Vec::from_iter(paths.keys().filter(|path| !path.contains('>')));
    assert_eq!(forks.len(), 5, "{paths:#?}");
    for fork in forks {
        let offset = fork.strip_prefix("omp parallel program:0x").expect(fork);
        u64::from_str_radix(offset, 16).expect(fork);
    }
}

#[test]
fn each_threads_own_tree_has_its_own_counts() {
    let directory = Scratch::new();
    let mut run = directory.command(GCC.path());
    run.envs([("SCOPE_OPENMP", "1"), ("SCOPE_COUNTERS", "page-faults")]);
    run.arg("combined").succeeds();
    let mut inspect = scope_import();
    inspect.args(["inspect", "--threads", "each"]);
    let text = inspect.arg(directory.path()).succeeds().stdout;
    let (_, worker) = text.split_once("\nthread 1\n").expect(&text);
    let mut shares = worker.lines().filter(|it| it.starts_with("omp work"));
    assert!(!shares.next().expect(&text).contains(" - "), "{text}");
}

#[test]
fn a_program_that_links_the_runtime_statically_still_works() {
    let program = build("gomp-static", &["gcc", "-static"]);
    let cases = [&CONSTRUCTS[..], &["unknown"]].concat();
    let paths = call_paths(&record(&program, &cases, &[]));
    assert_eq!(Vec::from_iter(paths.into_keys()), ["inside"]);
}
