//! The program behaves as it does unsampled, even at the highest rate.

use std::path::PathBuf;
use std::sync::LazyLock;

use scope_tests::{Run, Scratch};
use scope_trace::SampleSource;

use crate::support::*;

/// Runs one case of `unnoticed.c` from each source, and hands `check` the run and its stderr.
fn run(case: &str, check: impl Fn(SampleSource, &Recorded, &str)) {
    static BUILT: LazyLock<PathBuf> = LazyLock::new(|| build(&Scratch::new(), "unnoticed", &[]));
    let program = Program::new(Scratch::new(), &BUILT);
    for source in sources() {
        let printed = program
            .command(source)
            .arg(case)
            .env("SCOPE_SAMPLE_RATE", "10000")
            .succeeds();
        assert_eq!(printed.stdout, "done\n", "{source:?}");
        check(source, &program.recorded(), &printed.stderr);
    }
}

fn goes_unnoticed(case: &str) {
    run(case, |source, run, stderr| {
        assert_eq!(stderr, "");
        assert!(
            run.ms(run.samples.len()) >= 20.0,
            "{source:?} hardly sampled"
        );
    });
}

#[test]
fn no_sleep_is_interrupted_no_read_is_short_and_errno_stays() {
    goes_unnoticed("system_calls");
}

#[test]
fn the_programs_own_profiling_timer_fires_once() {
    goes_unnoticed("own_timer");
}

#[test]
fn children_fork_and_exec_and_inherit_no_descriptor() {
    goes_unnoticed("children");
}

#[test]
fn the_program_gets_the_descriptors_it_expects_and_cannot_close_ours() {
    goes_unnoticed("descriptors");
}

#[test]
fn a_process_whose_main_thread_ends_first_still_ends_and_flushes_its_output() {
    goes_unnoticed("main_ends_first");
}

/// The thread that runs `function` gets no signal, so only perf can note where it is.
fn keeps_only_tops(case: &str, function: &str) {
    run(case, |source, run, _| {
        let samples = run.samples_in(function);
        assert_eq!(samples.is_empty(), source == SampleSource::Timer);
        for sample in samples {
            assert_eq!(run.stack(sample.stack), [CUT, function]);
        }
        assert_eq!(
            run.extras.totals.thread_times.len(),
            2 + foreign_threads(),
            "its time is counted either way"
        );
    });
}

#[test]
fn a_thread_that_fills_the_smallest_stack_does_not_overflow_it() {
    keeps_only_tops("small_stack", "on_small_stack");
}

#[test]
fn a_thread_that_blocks_signals_finds_none_pending() {
    keeps_only_tops("blocked", "with_signals_blocked");
}

#[test]
fn a_fatal_handler_for_urgent_data_that_is_installed_in_mid_run_is_never_called() {
    goes_unnoticed("fatal_handler");
}

#[test]
fn a_thread_that_takes_signals_only_while_it_waits_is_soon_sent_none() {
    goes_unnoticed("unblocks_while_waiting");
}

#[test]
fn a_program_that_handles_the_first_of_our_signals_is_sampled_with_the_second() {
    goes_unnoticed("own_handler");
}

#[test]
fn a_program_that_handles_both_of_our_signals_keeps_them_and_is_told_what_that_costs() {
    run("own_handlers", |_, _, stderr| {
        assert_eq!(
            stderr.matches("handles SIGWINCH and SIGURG itself").count(),
            1,
            "{stderr}"
        );
    });
}
