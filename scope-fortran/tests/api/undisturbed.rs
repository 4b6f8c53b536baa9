//! The program behaves as it does unprofiled: its arithmetic, threads, files, forks and signals.

use std::os::unix::process::ExitStatusExt;
use std::sync::LazyLock;

use scope_tests::{GFORTRAN, Printed, Run, Scratch};

use crate::program::{Module, Program};
use crate::saved::Saved;

const CALLS: u64 = 20_000;
const MODES: [&str; 5] = [
    "MEMORY",
    "SYSTEM_CLOCK",
    "SCOPE_SUMMARY",
    "SCOPE_JOURNAL",
    "SCOPE_SIGNALS",
];
const SIGTERM: i32 = 15;
/// The export and the memory samples do most of the arithmetic, and open the most files.
const SETTINGS: &str = "[profiling]\nenabled = true\nmemory_samples = true\n";

static PROGRAM: LazyLock<Program> = LazyLock::new(|| built("undisturbed", "-O1"));

fn built(label: &str, flag: &str) -> Program {
    Program::c(label, &["cc", "-std=gnu11", flag], "undisturbed.c")
}

fn run(program: &Program, case: &str, mode: &str, succeeds: bool) -> (Saved, Printed) {
    let directory = Scratch::new();
    std::fs::write(directory.join("scope.toml"), SETTINGS).unwrap();
    let mut command = program.case(&directory, case);
    command.env(mode, "1").env("SCOPE_CONFIG", "scope.toml");
    let printed = if succeeds {
        command.succeeds()
    } else {
        command.fails()
    };
    (Saved::read(&directory), printed)
}

#[track_caller]
fn holds_in_every_mode(case: &str) {
    for mode in MODES {
        assert_eq!(
            run(&PROGRAM, case, mode, true).0.calls("work"),
            CALLS,
            "{mode}"
        );
    }
}

#[test]
fn no_floating_point_trap_fires_and_the_programs_traps_and_rounding_stay() {
    holds_in_every_mode("traps");
}

#[test]
fn no_floating_point_flag_is_left_raised() {
    holds_in_every_mode("flags");
}

#[test]
fn the_fortran_module_converts_any_number_without_a_trap() {
    let traps = match cfg!(target_arch = "x86_64") {
        true => "-ffpe-trap=invalid,zero,overflow,underflow,inexact,denormal",
        false => "-ffpe-trap=invalid,zero,overflow,underflow,inexact",
    };
    let program = Program::fortran("traps", Module::Bridged, &[GFORTRAN, traps], &["traps.f90"]);
    let values = Saved::read(&program.passes("")).extras.frames.values;
    let subnormal = -f64::from(f32::from_bits(3));
    assert_eq!(
        Vec::from_iter(values.iter().map(|it| it.value)),
        [subnormal, (i64::MAX - 1023) as f64, subnormal]
    );
}

#[test]
fn nothing_of_ours_is_a_cancellation_point() {
    holds_in_every_mode("cancel");
}

#[test]
fn everything_works_on_the_smallest_stack_that_a_thread_can_have() {
    holds_in_every_mode("small stack");
}

#[test]
fn the_program_may_close_and_reuse_every_descriptor() {
    holds_in_every_mode("descriptors");
}

#[test]
fn annotated_fork_handlers_return_and_their_calls_are_counted_as_dropped() {
    for mode in MODES {
        let (saved, _) = run(&PROGRAM, "fork handlers", mode, true);
        assert_eq!(
            (saved.calls("work"), saved.extras.dropped),
            (CALLS, 2),
            "{mode}"
        );
    }
}

#[test]
fn a_signal_inside_fork_saves_a_snapshot_and_ends_the_process() {
    let (saved, printed) = run(&PROGRAM, "signal in fork", "SCOPE_SIGNALS", false);
    assert_eq!(
        (printed.status.signal(), saved.calls("work")),
        (Some(SIGTERM), CALLS)
    );
}

#[test]
fn a_handler_that_is_reset_on_delivery_gets_a_snapshot_each_time_and_then_the_default() {
    let (saved, printed) = run(&PROGRAM, "reset handler", "SCOPE_SIGNALS", false);
    assert_eq!(
        (printed.status.signal(), saved.calls("work")),
        (Some(SIGTERM), CALLS)
    );
}

#[test]
fn a_handler_installed_between_two_sessions_gets_a_snapshot_even_if_it_calls_ours() {
    run(&PROGRAM, "second session", "SCOPE_SIGNALS", true);
}

#[test]
fn children_inherit_the_signals_that_the_program_ignores() {
    run(&PROGRAM, "ignored", "SCOPE_SIGNALS", true);
}

#[test]
fn the_thread_that_saves_on_signals_does_not_keep_the_process_alive() {
    let (saved, _) = run(&PROGRAM, "main thread ends", "SCOPE_SIGNALS", true);
    assert_eq!(saved.calls("work"), CALLS);
}

#[test]
fn the_sanitizers_find_nothing_to_report() {
    for sanitizer in ["address", "thread"] {
        let program = built(sanitizer, &format!("-fsanitize={sanitizer}"));
        for mode in MODES {
            let (saved, printed) = run(&program, "threads", mode, true);
            assert_eq!(saved.calls("work"), 3 * CALLS, "{sanitizer}: {mode}");
            assert!(!printed.stderr.contains("Sanitizer"), "{printed:?}");
        }
    }
}

#[test]
fn an_exception_a_jump_and_the_end_of_a_thread_pass_through_annotated_code() {
    let program = Program::c("unwound", &["g++", "-std=c++11"], "unwound.cpp");
    let saved = Saved::read(&program.passes(""));
    let names = [
        "thrown through",
        "caught",
        "jumped out of",
        "thread ended in",
    ];
    assert_eq!(names.map(|name| saved.calls(name)), [1000, 100, 1, 1]);
}
