//! How a C program's run ends, and the thread that keeps its journal up to date.

use std::fs;
use std::sync::LazyLock;
use std::time::Duration;

use scope_tests::{Run, Scratch, call_paths, inspect, scope_import};
use scope_trace::Ended;
use scope_trace::journal::{self, Journal};

use crate::program::Program;
use crate::saved::Saved;

static PROGRAM: LazyLock<Program> =
    LazyLock::new(|| Program::c("endings", &["cc", "-pthread"], "endings.c"));

#[test]
fn an_end_in_a_handler_counts_as_a_signal_and_one_with_signals_blocked_does_not() {
    let ended = |case| Saved::read(&PROGRAM.passes(case)).extras.ended;
    for case in [
        "exit in a handler",
        "finalize in a handler",
        "exit in a handler that blocks nothing",
        "exit in the handler of a fault",
    ] {
        assert_eq!(ended(case), Some(Ended::Signal), "{case}");
    }
    assert_eq!(
        ended("exit with a handled signal blocked"),
        Some(Ended::Exit)
    );
    assert_eq!(ended("exit with every signal blocked"), Some(Ended::Exit));
}

#[test]
fn a_warning_that_nobody_reads_does_not_end_the_program() {
    let directory = Scratch::new();
    let mut case = PROGRAM.case(&directory, "warning that nobody reads");
    assert_eq!(case.succeeds().stdout, "alive\n");
}

#[test]
fn a_journal_keeps_no_process_alive_whose_own_threads_have_ended() {
    let directory = Scratch::mappable();
    let case = PROGRAM.case(&directory, "main thread ends first");
    let mut limited = directory.command("timeout");
    limited
        .args(["-sKILL", "60"])
        .arg(case.get_program())
        .args(case.get_args());
    assert_eq!(
        limited.env("SCOPE_JOURNAL", "1").succeeds().stdout,
        "late\n"
    );
    assert_eq!(Saved::read(&directory).calls("late"), 1);
}

#[test]
fn a_stuck_call_keeps_growing_in_a_journal_whether_that_is_mapped_or_not() {
    for disk in ["AS_IT_IS", "AS_NFS"] {
        let directory = Scratch::mappable();
        let mut case = PROGRAM.case(&directory, "stuck");
        let mut job = case
            .env("SCOPE_JOURNAL", "1")
            .env(disk, "1")
            .spawn()
            .unwrap();
        // A copy has no lock on it, so it reads as the journal of a process that has just died.
        let has_waited = || {
            let copy = Scratch::new();
            let mut cp = directory.command("cp");
            cp.args(["-r", "."]).arg(copy.path()).output().ok()?;
            let journal = Journal::open(journal::find(copy.path()).first()?).ok()?;
            let (region, open_ns) = journal.open_regions().first()?.calls.last()?;
            (region.name == "wait" && *open_ns > 1_000_000_000).then_some(journal.is_whole())
        };
        let is_mapped = (0..600).find_map(|_| {
            std::thread::sleep(Duration::from_millis(100));
            has_waited()
        });
        let tasks = fs::read_dir(format!("/proc/{}/task", job.id())).unwrap();
        let statuses =
            tasks.filter_map(|task| fs::read_to_string(task.ok()?.path().join("status")).ok());
        let pulse = Vec::from_iter(statuses.filter(|status| status.contains("scope-pulse")));
        job.kill().unwrap();
        job.wait().unwrap();
        assert_eq!(is_mapped, Some(disk == "AS_IT_IS"));
        assert!(pulse[0].contains("SigBlk:\tffff"), "{pulse:?}");

        scope_import()
            .arg("recover")
            .arg(directory.path())
            .succeeds();
        let text = scope_import()
            .arg("inspect")
            .arg(directory.path())
            .succeeds();
        assert!(text.stdout.contains("up to a second longer"), "{text:?}");
        let inspected = inspect(directory.path());
        assert_eq!(call_paths(&inspected)["main > step"], 3);
        assert_eq!(inspected["open"][1]["name"], "wait");
        assert!(inspected["open"][1]["open_ns"].as_i64() > Some(1_000_000_000));
    }
}
