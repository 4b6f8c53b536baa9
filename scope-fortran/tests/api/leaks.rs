//! A `return` between a begin and its end.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use scope_tests::{GFORTRAN, Run, Scratch, call_paths, inspect, scope_import};
use serde_json::Value;

use crate::program::{Module, Program};

static BRIDGED: LazyLock<Program> = LazyLock::new(|| build("leaks", Module::Bridged));
static STANDALONE: LazyLock<Program> = LazyLock::new(|| build("leaks-alone", Module::Standalone));

fn build(label: &str, module: Module) -> Program {
    Program::fortran(
        label,
        module,
        &[GFORTRAN, "-O2", "-fcheck=bounds"],
        &["leaks.f90"],
    )
}

/// Expects one line on stderr, which names the region and its line.
fn run(program: &Program, calls: u32, every: u32, summary: &str) -> (Value, Scratch) {
    let directory = Scratch::new();
    let mut case = program.case(&directory, &calls.to_string());
    let said = case
        .arg(every.to_string())
        .env("SCOPE_SUMMARY", summary)
        .succeeds()
        .stderr;
    assert_eq!(said.lines().count(), 1, "{said}");
    assert!(
        said.contains("work") && said.contains("(solver.f90:120)"),
        "{said}"
    );
    (inspect(directory.path()), directory)
}

fn only_warning(inspected: &Value) -> &str {
    let [warning] = &inspected["warnings"].as_array().unwrap()[..] else {
        panic!("{}", inspected["warnings"]);
    };
    warning.as_str().unwrap()
}

#[test]
fn the_calls_that_end_are_all_timed_and_the_others_counted() {
    for (calls, leaked) in [(100, "10"), (1000, "100"), (30_000, "3,000")] {
        let good = u64::from(calls) * 9 / 10;
        let paths = BTreeMap::from([("work".into(), good), ("work > leaf".into(), good)]);
        assert_eq!(call_paths(&run(&STANDALONE, calls, 10, "0").0), paths);
        for summary in ["0", "1"] {
            let (inspected, _) = run(&BRIDGED, calls, 10, summary);
            assert_eq!(call_paths(&inspected), paths);
            let warning = only_warning(&inspected);
            let start = format!("\"work\" (solver.f90:120) has {leaked} calls that never ended");
            assert!(warning.starts_with(&start), "{warning}");
            assert!(inspected["open"].as_array().unwrap().len() <= 1024);
        }
    }
}

#[test]
fn a_recursion_keeps_its_limit_and_the_trace_counts_what_lay_beyond() {
    let timed = |inspected: &Value| call_paths(inspected).values().sum::<u64>();
    // Of 199 calls, the first 64 levels have 1 + 63 * 2.
    assert_eq!(timed(&run(&STANDALONE, 100, 0, "0").0), 127);
    let (inspected, _) = run(&BRIDGED, 100, 0, "0");
    assert_eq!(timed(&inspected), 127);
    assert!(only_warning(&inspected).contains("has 72 calls nested too deeply"));
}

#[test]
fn check_refuses_a_run_in_which_a_leak_stopped_the_timing() {
    let (inspected, directory) = run(&BRIDGED, 100, 1, "0");
    let warning = inspected["warnings"].to_string();
    assert!(
        warning.contains("64 calls that never ended, and after those 36 calls"),
        "{warning}"
    );
    let mut check = scope_import();
    check.args(["check", "--max-regression", "5"]);
    let printed = check.args([directory.path(); 2]).fails();
    assert_eq!(printed.status.code(), Some(2));
    assert!(
        printed.stderr.contains("stopped timing \"work\""),
        "{printed:?}"
    );
}
