//! Where the results go, and what happens when they cannot.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use scope_tests::{Run, Scratch};

use crate::support::*;

fn files(scratch: &Scratch) -> Vec<String> {
    let entries = scratch.path().read_dir().unwrap();
    let mut names =
        Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

#[test]
fn a_failed_import_leaves_the_output_as_it_was() {
    let scratch = cloverleaf("np1");
    scratch.write("out.h5", "the last profile");
    for limit in [1, 64, 100] {
        let printed = scratch
            .shell(&format!("ulimit -f {limit}; $0 run -o out.h5"))
            .fails();
        assert_eq!(printed.status.code(), Some(2), "{printed:?}");
        assert_has(&printed.stderr, &["out.h5", "ulimit -f"]);
    }
    scratch.write("run/p_rank00001.spt", "SCOPEPRF");
    scratch.refuses("run -o out.h5", &["truncated"]);
    assert_eq!(
        fs::read_to_string(scratch.join("out.h5")).unwrap(),
        "the last profile"
    );
    assert_eq!(files(&scratch), ["out.h5", "run"]);
}

#[test]
fn an_output_that_cannot_be_or_must_not_be_written_is_refused() {
    let scratch = cloverleaf("np1");
    scratch.refuses(
        "run -o no/such/out.h5",
        &["no/such/out.h5", "cannot be created: no such directory"],
    );
    scratch.refuses("run -o run", &["not a regular file"]);
    scratch.refuses("run -o run/profile_rank00000.spt", &["is a trace"]);
}

#[test]
fn the_profile_respects_the_umask_and_follows_a_link() {
    let scratch = cloverleaf("np1");
    scratch
        .shell("umask 027; touch out.h5; ln -s out.h5 link.h5; $0 run -o link.h5")
        .succeeds();
    assert_eq!(
        fs::metadata(scratch.join("out.h5"))
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o640
    );
    assert_eq!(scratch.json("out.h5"), scratch.json("run"));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let scratch = cloverleaf("np1");
    for command in [
        "run",
        "inspect run",
        "inspect run --json",
        "info",
        "completions zsh",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = scratch.cli(command).stdout(writer).output().unwrap();
        assert_eq!(
            (output.status.code(), output.stderr),
            (Some(0), vec![]),
            "{command}"
        );
    }
}

#[test]
fn compression_makes_the_profile_smaller_and_changes_no_answer() {
    let calls = Vec::from_iter((0..100_000).map(|call| (call * 1000, call * 1000 + call % 7)));
    let scratch = run_of([Trace::new(0, &[("a", &calls)])]);
    scratch.text("run -o plain.h5");
    scratch.text("run -o small.h5 --compress");
    let size = |name| fs::metadata(scratch.join(name)).unwrap().len();
    assert!(size("small.h5") * 10 < size("plain.h5"));
    assert_eq!(scratch.json("small.h5 --flat"), scratch.json("run --flat"));
}

#[test]
fn a_trace_that_is_replaced_while_a_run_is_open_never_gives_wrong_numbers() {
    let trace = |rank, end| Trace::new(rank, &[("a", &vec![(1, 2); end])]);
    let scratch = run_of((0..40).map(|rank| trace(rank, 1)));
    let run = scope_import::Run::open([scratch.join("run")]).unwrap();
    for rank in 0..40 {
        let next = scratch.write("next", trace(rank, 2).bytes());
        fs::rename(next, scratch.join(format!("run/p_rank{rank:05}.spt"))).unwrap();
    }
    assert_has(
        &run.profile().unwrap_err().to_string(),
        &["changed while it was being read"],
    );
}

#[test]
fn long_work_shows_a_progress_bar_on_a_terminal_only() {
    let scratch = cloverleaf("base");
    // A reader that stalls makes the work long, however fast the machine is.
    let slow = "$0 export chrome run -o - | (head -c 1; sleep 2; cat) > /dev/null";
    let on_terminal = scratch
        .shell(&format!("TERM=xterm script -qec \"{slow}\" /dev/null"))
        .succeeds();
    assert_has(&on_terminal.stdout, &["░", "%"]);
    assert_eq!(scratch.shell(slow).succeeds().stderr, "");
}
