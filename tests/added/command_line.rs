//! Every new command, flag and value, each in a command line that must succeed.

use scope_tests::{Run, Scratch, command, scope_run};

use crate::support::{fixtures, scope};

const WINDOWS: [&str; 3] = ["--from=1us --to=100", "--steps=10-11", "--within=step"];

/// Runs each line, once for each of its words in the place of `{}`.
#[track_caller]
fn each(lines: &[(&str, &[&str])]) {
    let directory = fixtures();
    for (line, words) in lines {
        for word in *words {
            scope(&directory, &line.replace("{}", word));
        }
    }
}

#[test]
fn every_command_keeps_its_windows() {
    each(&[
        ("import columnar.h5 -q -o a.h5 {}", &WINDOWS),
        (
            "columnar.h5 -q -o b.h5 {}",
            &["--frame-region=step --steps=1-"],
        ),
        ("inspect columnar.h5 {}", &WINDOWS),
        ("report columnar.h5 {}", &WINDOWS[1..2]),
        ("plot columnar.h5 {}", &WINDOWS[1..2]),
        ("export csv columnar.h5 {}", &WINDOWS),
        ("diff columnar.h5 columnar.h5 {}", &WINDOWS),
        (
            "diff columnar.h5 columnar.h5 {}",
            &["--frame-region=step --steps=1"],
        ),
    ]);
}

#[test]
fn inspect_report_and_export_keep_their_new_flags() {
    each(&[
        (
            "inspect columnar.h5 {}",
            &[
                "--top=3 --min-share=0.5 --source-root=.",
                "--callees",
                "--callees=step",
                "--threads=nested",
            ],
        ),
        ("report columnar.h5 {}", &["--threads=nested"]),
        (
            "export folded columnar.h5 {}",
            &["--no-samples --threads=nested", "--counter=cpu-time"],
        ),
        (
            "export {} columnar.h5 -o samples.parquet",
            &["parquet-samples"],
        ),
    ]);
}

#[test]
fn diff_and_check_keep_their_new_flags() {
    let flags = [
        "--metric=thread-time --by=region --threads=nested",
        "--by=function --top=3 --min-share=0.5",
        "--metric=cpu-time --include=burn",
        "--metric=total-page-faults --include=burn",
    ];
    each(&[
        ("diff columnar.h5 columnar.h5 {}", &flags),
        (
            "check columnar.h5 columnar.h5 --max-regression=5 {}",
            &flags,
        ),
        (
            "check columnar.h5 columnar.h5 --max-regression=5 {}",
            &WINDOWS,
        ),
    ]);
}

#[test]
fn run_keeps_its_flags_and_its_directory() {
    let [scope, words @ ..] = scope_run();
    let scratch = Scratch::new();
    for (flags, directory) in [
        ("-q", "scope-traces"),
        ("--quiet -o a", "a"),
        ("--output b", "b"),
    ] {
        let mut run = command(&scope);
        run.current_dir(scratch.path()).args(&words);
        run.args(flags.split(' ')).args(["--", "true"]).succeeds();
        assert!(scratch.join(directory).is_dir(), "{flags}");
    }
}
