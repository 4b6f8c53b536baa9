//! However a program ends, its status comes through and its samples stay.

use std::os::unix::process::ExitStatusExt;

use scope_tests::Run;

use crate::place::{ONE_TRACE, Place, hottest};

#[test]
fn the_status_and_the_samples_survive_each_ending() {
    let place = Place::with("work");
    for (ending, code, signal) in [
        ("7", Some(7), None),
        ("_exit", Some(5), None),
        ("crash", None, Some(libc::SIGSEGV)),
        ("kill", None, Some(libc::SIGKILL)),
    ] {
        let printed = place.run(&["./work", "0.5", ending]).fails();
        let status = printed.status;
        assert_eq!((status.code(), status.signal()), (code, signal));
        assert!(printed.stderr.contains("burn"), "{printed:?}");
        assert!(
            printed.stderr.contains(&format!("ended with {status}")),
            "{printed:?}"
        );
        assert_eq!(place.list("scope-traces"), ONE_TRACE, "{ending}");
        let recorded = place.recorded();
        assert_eq!(hottest(&recorded), "burn", "{ending}");
        assert_eq!(recorded["ended"] == "killed", ending != "7");
    }
}

#[test]
fn a_program_that_leaves_nothing_keeps_its_status_and_gets_one_line() {
    let place = Place::new();
    let mut run = place.run(&["sh", "-c", "exit 3"]);
    let printed = run.env("SCOPE_ENABLED", "0").fails();
    assert_eq!(printed.status.code(), Some(3));
    assert_eq!(printed.stderr.lines().count(), 1, "{printed:?}");
    assert!(printed.stderr.contains("left no recording"), "{printed:?}");
}
