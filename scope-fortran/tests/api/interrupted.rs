//! Signal handlers that annotate, exit or jump, wherever they find the program.

use std::sync::LazyLock;

use scope_tests::{Printed, Run, Scratch};
use scope_trace::Ended;

use crate::program::Program;
use crate::saved::Saved;

/// The calls of `work` that the program makes before any signal.
const BEFORE: u64 = 10;
const MODES: [&str; 3] = ["MEMORY", "SCOPE_SUMMARY", "SCOPE_JOURNAL"];

static PROGRAM: LazyLock<Program> =
    LazyLock::new(|| Program::c("interrupted", &["cc", "-std=gnu11"], "interrupted.c"));

fn run(case: &str, settings: &[&str]) -> (Saved, Printed) {
    let directory = Scratch::new();
    let mut command = PROGRAM.case(&directory, case);
    let printed = command.envs(settings.iter().map(|it| (it, "1"))).succeeds();
    (Saved::read(&directory), printed)
}

#[test]
fn a_handlers_call_is_recorded_or_counted_as_dropped_and_disturbs_no_other() {
    for mode in MODES {
        let (saved, printed) = run("annotate in a call", &[mode]);
        let (ticks, dropped) = (saved.calls("tick"), saved.extras.dropped);
        assert_eq!(saved.calls("work"), BEFORE + 3, "{mode}");
        assert!(ticks > 0 && dropped > 0, "{mode}: {ticks}, {dropped}");
        let made = printed.stdout.trim().parse::<u64>().unwrap();
        assert_eq!(BEFORE + 3 + ticks + dropped, made, "{mode}");
        assert_eq!(printed.stderr, "");
    }
}

#[test]
fn a_handler_that_interrupted_malloc_drops_the_calls_that_need_memory() {
    for mode in MODES {
        let (saved, printed) = run("annotate in malloc", &[mode]);
        let names = saved.extras.regions.iter().map(|region| &region.name);
        let recorded: u64 = names.map(|name| saved.calls(name)).sum();
        let (made, dropped) = (
            printed.stdout.trim().parse::<u64>().unwrap(),
            saved.extras.dropped,
        );
        assert!(
            recorded > BEFORE && dropped > 0,
            "{mode}: {recorded}, {dropped}"
        );
        assert_eq!(recorded + dropped, made, "{mode}");
    }
}

#[test]
fn after_a_longjmp_out_of_a_handler_every_thread_goes_on_recording() {
    assert_eq!(run("jump out", &[]).0.calls("tick"), 11);
}

#[test]
fn a_handler_that_exits_or_finalizes_saves_a_partial_run_wherever_it_interrupted() {
    for case in ["exit in a step", "finalize in a call"] {
        // The log itself is written during a few per cent of a call.
        let step = if case == "finalize in a call" { 2 } else { 16 };
        for percent in (4..92).step_by(step) {
            let directory = Scratch::new();
            let mut command = PROGRAM.case(&directory, case);
            let printed = command.env("PERCENT", percent.to_string()).fails();
            assert_eq!(printed.status.code(), Some(7), "{case}: {percent}%");
            let saved = Saved::read(&directory);
            let calls = saved.calls("work");
            assert_eq!(
                saved.extras.ended,
                Some(Ended::Signal),
                "{case}: {percent}%"
            );
            assert!(
                (BEFORE + 1..=BEFORE + 2).contains(&calls),
                "{case}: {percent}%"
            );
        }
    }
}

#[test]
fn an_exit_that_interrupted_malloc_keeps_its_status_and_says_why_it_saves_nothing() {
    let printed = PROGRAM.case(&Scratch::new(), "exit in malloc").fails();
    assert_eq!(printed.status.code(), Some(7));
    assert!(printed.stderr.contains("interrupted malloc"), "{printed:?}");
}

#[test]
fn a_signal_that_finds_a_lock_held_gets_its_snapshot_and_then_reaches_the_programs_handler() {
    for case in ["snapshot in malloc", "snapshot in a frame"] {
        let (saved, _) = run(case, &["SCOPE_SIGNALS", "SCOPE_SUMMARY"]);
        assert_eq!(saved.calls("work"), BEFORE + 20_000, "{case}");
    }
}
