//! Programs whose procedures the compiler has instrumented.

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;
use std::sync::LazyLock;

use scope_tests::{
    Printed, Run, Scratch, call_paths, command, inspect, instrument_flags, python, root,
    scope_import,
};
use serde_json::Value;

use crate::program::{Module, Program, test_source};

const FUNCTIONS: [&str; 2] = ["-g", "-finstrument-functions"];

/// Nothing is inlined, so that every call is one.
fn survey(label: &str, flags: &[&str]) -> Program {
    let compiler = [
        "gfortran",
        "-O2",
        "-fno-inline",
        "-fopenmp",
        "-ffree-line-length-none",
    ];
    let sources = ["instrument/shapes.f90", "instrument/main.F90"];
    Program::fortran(
        label,
        Module::Bridged,
        &[&compiler, flags].concat(),
        &sources,
    )
}

static SURVEY: LazyLock<Program> = LazyLock::new(|| survey("survey", &instrument_flags()));
static PORTABLE: LazyLock<Program> = LazyLock::new(|| survey("survey-portable", &FUNCTIONS));

fn record(program: &Program, mode: &str, settings: &[(&str, &str)]) -> (Scratch, Printed) {
    let directory = Scratch::new();
    let mut run = program.case(&directory, mode);
    let printed = run
        .env("SCOPE_START", "1")
        .envs(settings.iter().copied())
        .succeeds();
    assert_eq!(printed.stderr, "");
    (directory, printed)
}

fn counts(inspected: &Value) -> BTreeMap<&str, u64> {
    let regions = inspected["regions"].as_array().unwrap().iter();
    regions
        .map(|it| (it["name"].as_str().unwrap(), it["calls"].as_u64().unwrap()))
        .collect()
}

fn region<'a>(inspected: &'a Value, name: &str) -> &'a Value {
    let mut regions = inspected["regions"].as_array().unwrap().iter();
    regions
        .find(|it| it["name"] == name)
        .unwrap_or_else(|| panic!("{name}: {:?}", counts(inspected)))
}

fn line_of(text: &str) -> usize {
    let source = fs::read_to_string(test_source("instrument/shapes.f90")).unwrap();
    1 + source.lines().position(|line| line.contains(text)).unwrap()
}

fn scope(directory: &Scratch, arguments: &[&str]) -> Command {
    let mut scope = scope_import();
    scope.current_dir(directory.path()).args(arguments);
    scope
}

#[test]
fn every_kind_of_fortran_procedure_is_a_region_with_its_name_and_lines() {
    for program in [&*SURVEY, &PORTABLE] {
        let (directory, printed) = record(program, "", &[]);
        assert_eq!(printed.stdout, program.run("").1.stdout);
        let inspected = inspect(directory.path());
        let paths = call_paths(&inspected);
        for (path, calls) in [
            ("survey", 1),
            ("survey > start", 1),
            ("survey > resume", 3),
            ("survey > shapes::cube", 4),
            (
                "survey > shapes::bump > shapes::once > shapes::once::add",
                3,
            ),
            ("survey > shapes::twice > shapes::twice::add", 2),
            (&format!("survey{}", " > shapes::depth".repeat(200)), 1),
        ] {
            assert_eq!(
                paths.get(path),
                Some(&calls),
                "{path} in {:?}",
                counts(&inspected)
            );
        }
        assert_eq!(counts(&inspected)["shapes::sum_in_parallel"], 1);
        assert_eq!(counts(&inspected)["shapes::cube"], 14);
        let helper = |side| format!("halves::helper (shapes.f90:{})", line_of(side));
        let helpers = ["left's helper", "right's helper"].map(helper);
        assert_eq!(helpers.map(|it| &region(&inspected, &it)["calls"]), [1, 2]);
        let depth = region(&inspected, "shapes::depth");
        let lines = format!(
            "shapes.f90:{}-{}",
            line_of("depth begins"),
            line_of("depth ends")
        );
        assert!(
            depth["locations"][0].as_str().unwrap().ends_with(&lines),
            "{depth}"
        );
        assert_eq!(
            (&depth["throttled"], &inspected["ended"]),
            (&false.into(), &"finished".into())
        );
        assert_eq!(inspected["warnings"], Value::Array(Vec::new()));
    }
}

#[test]
fn the_counts_are_those_of_gcov() {
    let program = survey(
        "survey-gcov",
        &[&instrument_flags()[..], &["-O0", "--coverage"]].concat(),
    );
    let built = program.path().parent().unwrap();
    let data = ["program-shapes.gcda", "program-main.gcda"].map(|name| built.join(name));
    data.iter().for_each(|stale| _ = fs::remove_file(stale));
    let (directory, _) = record(&program, "tiny", &[("SCOPE_INSTRUMENT_THROTTLE", "0")]);
    let inspected = inspect(directory.path());

    // By the file and the first line of each procedure, which is all that both tools spell alike.
    let name = |path: &Value| {
        path.as_str()
            .unwrap()
            .rsplit('/')
            .next()
            .unwrap()
            .to_owned()
    };
    let mut expected = BTreeMap::new();
    for data in data {
        let report = command("gcov")
            .args(["--json-format", "--stdout"])
            .arg(data)
            .succeeds()
            .json();
        for file in report["files"].as_array().unwrap() {
            for it in file["functions"].as_array().unwrap() {
                let symbol = it["name"].as_str().unwrap();
                let is_generated = symbol == "main"
                    || ["master.", "_MOD___", "_omp_fn"]
                        .iter()
                        .any(|it| symbol.contains(it));
                if !is_generated && it["execution_count"] != 0 {
                    expected.insert(
                        (name(&file["file"]), it["start_line"].as_u64()),
                        it["execution_count"].as_u64(),
                    );
                }
            }
        }
    }
    let regions = inspected["regions"].as_array().unwrap().iter();
    let procedures = regions.filter(|it| !it["name"].as_str().unwrap().starts_with("omp body "));
    let counted = procedures.map(|it| {
        (
            (name(&it["file"]), it["line"].as_u64()),
            it["calls"].as_u64(),
        )
    });
    assert_eq!(BTreeMap::from_iter(counted), expected);
    assert!(expected.len() >= 12 && expected.values().any(|&calls| calls > Some(300_000)));
}

#[test]
fn a_tiny_procedure_is_throttled_and_every_view_says_so() {
    let (directory, _) = record(&SURVEY, "tiny", &[]);
    scope(
        &directory,
        &["import", "profile_rank00000.spt", "-o", "run.h5"],
    )
    .succeeds();
    let (summary, _) = record(&SURVEY, "tiny", &[("SCOPE_SUMMARY", "1")]);
    for input in [
        directory.join("profile_rank00000.spt"),
        directory.join("run.h5"),
        summary.path().into(),
    ] {
        let inspected = inspect(input);
        let square = region(&inspected, "shapes::square");
        assert_eq!(square["throttled"], true);
        // A busy machine can make the first hundred thousand look slow.
        assert!(square["calls"] == 100_001 || square["calls"] == 200_002);
        assert_eq!(region(&inspected, "shapes::cube")["throttled"], false);
        assert_eq!(call_paths(&inspected)["survey > shapes::depth"], 1);
    }
    for view in [
        &["inspect"][..],
        &["inspect", "--flat"],
        &["export", "folded"],
        &["export", "csv"],
    ] {
        let printed = scope(&summary, view).arg(".").succeeds();
        assert!(
            printed.stdout.contains("shapes::square (throttled)"),
            "{printed:?}"
        );
        assert!(
            !printed.stdout.contains("exclude-function-list"),
            "{printed:?}"
        );
    }

    let (whole, _) = record(
        &SURVEY,
        "tiny",
        &[("SCOPE_SUMMARY", "1"), ("SCOPE_INSTRUMENT_THROTTLE", "0")],
    );
    let check = |metric| {
        let mut check = scope(
            &summary,
            &[
                "check",
                "--max-regression",
                "1000000",
                "--metric",
                metric,
                ".",
            ],
        );
        check.arg(whole.path());
        check
    };
    assert!(
        check("calls")
            .fails()
            .stderr
            .contains("its calls are not all counted")
    );
    assert!(
        check("own")
            .fails()
            .stderr
            .contains("its callers' own times differ")
    );
    let passed = check("total").succeeds().stdout;
    assert!(
        passed
            .lines()
            .any(|it| it.contains("shapes::square") && it.contains("throttled")),
        "{passed}"
    );
}

#[test]
fn reading_counters_does_not_keep_a_procedure_from_being_throttled() {
    let settings = [
        ("SCOPE_SUMMARY", "1"),
        ("SCOPE_COUNTERS", "cpu-time"),
        ("SCOPE_COUNTER_REGIONS", "*depth"),
    ];
    let inspected = inspect(record(&SURVEY, "tiny", &settings).0.path());
    assert_eq!(region(&inspected, "shapes::square")["calls"], 100_001);
}

#[test]
fn a_step_that_recorded_a_throttled_procedure_is_not_blamed_on_the_program() {
    let (directory, _) = record(&SURVEY, "steps", &[]);
    let by_step = ["inspect", "--json", "--frame-region", "survey::step", "."];
    let inspected = scope(&directory, &by_step).succeeds().json();
    let mut findings = inspected["findings"].as_array().unwrap().iter();
    let slow = findings.find(|it| it["rule"] == "outlier_step").unwrap();
    assert!(!slow["headline"].to_string().contains("square"), "{slow}");
    let doubt = "Recording `shapes::square (throttled)` slowed the steps before it was throttled";
    assert!(slow["evidence"].to_string().contains(doubt), "{slow}");
}

#[test]
#[cfg(target_arch = "x86_64")]
fn inspect_prints_what_to_exclude_where_hooks_come_before_inlining() {
    // A debug build's portable hooks are too slow to find anything tiny on a busy machine.
    let but_square = [
        "-finstrument-functions",
        "-finstrument-functions-exclude-function-list=square",
    ];
    let program = survey(
        "survey-both",
        &[&instrument_flags()[..], &but_square].concat(),
    );
    let (directory, _) = record(&program, "tiny", &[("SCOPE_SUMMARY", "1")]);
    let printed = scope(&directory, &["inspect", "."]).succeeds().stdout;
    assert!(
        printed.contains("-finstrument-functions-exclude-function-list=square\n"),
        "{printed}"
    );
}

#[test]
fn procedures_are_chosen_by_name_and_by_file() {
    let names = |settings| {
        let inspected = inspect(record(&SURVEY, "", settings).0.path());
        Vec::from_iter(counts(&inspected).into_keys()).join(" ")
    };
    assert_eq!(
        names(&[("SCOPE_INSTRUMENT_INCLUDE", "BUMP,res*")]),
        "resume shapes::bump"
    );
    assert_eq!(
        names(&[("SCOPE_INSTRUMENT_EXCLUDE_FILES", "shapes.f90")]),
        "survey"
    );
    let both = [
        ("SCOPE_INSTRUMENT_INCLUDE_FILES", "instrument/sh*"),
        ("SCOPE_INSTRUMENT_EXCLUDE", "shapes::*,halves::*,add"),
    ];
    assert_eq!(names(&both), "resume start");
}

#[test]
fn a_guard_of_one_line_is_named_after_its_procedure() {
    let (directory, printed) = record(
        &SURVEY,
        "guards",
        &[("SCOPE_INSTRUMENT_INCLUDE", "main program")],
    );
    let paths = call_paths(&inspect(directory.path()));
    assert_eq!(paths["survey > guarded::by_itself"], 2, "{paths:?}");
    assert_eq!(paths["survey > guarded::by_itself > named"], 1);
    assert!(
        printed.stdout.contains("guarded::by_itself"),
        "the timer table: {printed:?}"
    );
}

#[test]
fn ranks_agree_on_their_regions_and_keep_the_names_when_the_program_has_gone() {
    let directory = Scratch::new();
    command("cp")
        .arg(SURVEY.path())
        .arg(directory.join("app"))
        .succeeds();
    for rank in ["0", "1"] {
        let settings = [
            ("SCOPE_START", "1"),
            ("SCOPE_RANK", rank),
            ("SCOPE_JOB", "one"),
            ("SCOPE_JOURNAL", rank),
        ];
        directory
            .command(directory.join("app"))
            .envs(settings)
            .succeeds();
    }
    fs::remove_file(directory.join("app")).unwrap();
    assert_eq!(counts(&inspect(directory.path()))["shapes::once::add"], 6);

    scope(&directory, &["import", ".", "-o", "run.h5"]).succeeds();
    let read = "import scope_profiler as s, scope_profiler.native_trace as n
for run in s.read_h5('run.h5'), n.load_traces('profile_rank00000.spt'):
    print([region.name for region in run.get_regions()])";
    let names = python()
        .current_dir(directory.path())
        .args(["-c", read])
        .succeeds()
        .stdout;
    assert!(
        names.contains("shapes::once::add") && names.matches("shapes::bump").count() == 2,
        "{names}"
    );
}

fn jumps(label: &str, compiler: &str, flags: &[&str]) {
    let native = if cfg!(target_arch = "x86_64") {
        "-march=native"
    } else {
        "-g"
    };
    let compiler = [&[compiler, "-O2", native, "-rdynamic"], flags].concat();
    let program = Program::c(label, &compiler, "instrument/jumps.cpp");
    let directory = Scratch::new();
    let plugins = ["first", "other"].map(|name| {
        let mut build = directory.command(compiler[0]);
        build
            .args([
                "-O2",
                "-shared",
                "-fPIC",
                "-x",
                "c",
                &format!("-DPRIVATE={name}"),
            ])
            .args(flags);
        build
            .arg(test_source("instrument/plugin.c"))
            .args(["-o", &format!("{name}.so")])
            .succeeds();
        directory.join(format!("{name}.so"))
    });
    let run = |start| {
        directory
            .command(program.path())
            .args(&plugins)
            .env("SCOPE_START", start)
            .succeeds()
    };
    assert_eq!(run("1").stdout, run("0").stdout);

    let inspected = inspect(directory.path());
    let mut paths = call_paths(&inspected);
    paths.retain(|path, _| !path.contains("overloaded") && !path.contains("plugin > run"));
    let expected = [
        ("main", 1),
        ("main > catcher", 1),
        ("main > catcher > through", 3),
        ("main > catcher > through > thrower", 3),
        ("main > lander", 1),
        ("main > lander > through", 3),
        ("main > lander > through > jumper", 3),
        ("main > interrupted", 1),
        ("main > interrupted > after", 1),
        ("main > interrupted > handler", 1),
        ("main > interrupted > handler > after", 1),
        ("main > registers", 1),
        ("main > registers > extended", 5000),
        ("main > registers > integers", 5000),
        ("main > registers > variadic", 5000),
        ("main > registers > wide", 5000),
        ("main > plugin", 2),
        ("main > plugin > [scope reads symbols]", 2),
        ("worker", 1),
        ("worker > quitter", 1),
    ];
    assert_eq!(
        paths,
        expected
            .map(|(path, calls)| (path.to_owned(), calls))
            .into()
    );
    let counts = counts(&inspected);
    let twins = |name| {
        Vec::from_iter(
            counts
                .iter()
                .filter(|it| it.0.starts_with(name))
                .map(|it| *it.1),
        )
    };
    assert_eq!(
        [twins("overloaded (jumps.cpp:"), twins("run (")],
        [[1, 1], [1, 1]],
        "{counts:?}"
    );
    assert_eq!([counts["first"], counts["other"]], [1, 1]);
    assert_eq!(inspected["dropped"], 0);
}

#[test]
fn exceptions_jumps_signals_and_libraries_keep_the_tree_and_every_register() {
    jumps("jumps", "g++", &instrument_flags());
}

#[test]
fn they_do_so_with_the_portable_hooks_too() {
    jumps("jumps-portable", "g++", &FUNCTIONS);
}

#[test]
#[ignore = "needs clang"]
fn they_do_so_with_clang_too() {
    jumps(
        "jumps-clang",
        "clang++-19",
        &["-g", "-finstrument-functions-after-inlining"],
    );
}

#[test]
fn the_manual_explains_each_of_gccs_flags() {
    let read = |file| fs::read_to_string(root().join(file)).unwrap();
    let manual = read("docs/instrument.md");
    for flag in read("packaging/gcc-x86-64.flags").lines() {
        assert!(manual.contains(flag), "{flag}");
    }
}
