//! What any `module scope_profiler` must do, checked on each implementation and compiler.
//!
//! The cases are in `tests/programs/conformance`.

use std::sync::LazyLock;

use scope_tests::{FLANG, GFORTRAN, Run, Scratch};

use crate::program::{Module, Program, cases, source, test_source};

const SOURCES: [&str; 6] = [
    "conformance/support.f90",
    "conformance/sessions.f90",
    "conformance/errors.f90",
    "conformance/snapshots.f90",
    "conformance/regions.f90",
    "conformance/main.f90",
];

macro_rules! suite {
    ($name:ident, $module:expr, $compiler:expr) => {
        suite!($name, $module, $compiler, cfg(test));
    };
    ($name:ident, $module:expr, $compiler:expr, $attribute:meta) => {
        mod $name {
            use super::*;

            static PROGRAM: LazyLock<Program> = LazyLock::new(|| {
                Program::fortran(stringify!($name), $module, &$compiler, &SOURCES)
            });

            cases! { PROGRAM, $attribute:
                a_session_is_active_from_init_to_finalize
                every_call_before_init_returns_inactive
                calls_after_finalize_return_inactive_and_do_not_record
                calls_on_an_inactive_profiler_are_quiet
                finalize_succeeds_before_init_and_when_repeated
                statistics_and_entry_counts_outlive_finalize
                a_second_init_replaces_the_recording_and_its_handles
                a_session_can_follow_a_finalized_one
                init_creates_no_file_or_directory
                a_prefix_has_1_to_512_characters_before_its_trailing_blanks
                a_negative_rank_is_refused_and_the_running_session_stays
                the_rank_is_in_the_header_and_has_five_digits_in_the_name

                statuses_count_from_0_to_8
                success_sets_stat_and_clears_errmsg
                either_output_alone_silences_stderr
                a_message_is_cut_to_fit_a_short_buffer
                a_handle_that_was_never_given_is_an_invalid_argument
                an_unmatched_end_is_reported_and_later_calls_are_recorded
                ending_an_unknown_name_is_unmatched_and_registers_nothing
                entries_past_depth_64_are_refused_and_their_ends_consumed
                a_failed_write_keeps_the_session_for_a_retry
                an_output_error_takes_precedence_over_open_calls
                without_memory_entries_are_refused_and_nothing_recorded_is_lost

                each_flush_replaces_the_last_with_all_calls_so_far
                flush_omits_an_open_call_until_it_ends
                a_flush_with_no_calls_writes_a_valid_trace
                reset_clears_measurements_and_keeps_handles_and_locations
                reset_is_refused_while_a_call_is_open
                reset_leaves_the_snapshot_for_the_next_flush_to_replace
                finalize_drops_open_calls_and_keeps_their_completed_recursive_children
                statistics_are_zero_until_a_call_completes
                statistics_are_the_inclusive_durations_in_the_trace
                the_entry_count_includes_open_calls

                handles_count_from_1_and_a_name_keeps_its_handle
                only_trailing_blanks_are_no_part_of_a_name
                names_and_handles_reach_the_same_region
                names_are_cut_at_128_characters_also_for_lookup
                a_nested_call_lies_within_its_parent
                recursive_calls_are_saved_outermost_first
                crossing_pairs_keep_their_timings
                times_are_on_the_monotonic_clock
                a_file_and_line_are_saved_and_default_to_unknown
                the_first_nonempty_file_wins_even_if_it_comes_late
                a_negative_line_is_unknown_and_a_line_without_a_file_is_ignored
                line_0_is_kept
                a_new_session_forgets_source_locations
            }

            #[test]
            #[$attribute]
            fn without_outputs_each_error_is_a_line_on_stderr() {
                let (_, printed) = PROGRAM.run("without_outputs_each_error_is_a_line_on_stderr");
                assert_eq!(printed.stderr.lines().count(), 8, "{}", printed.stderr);
                assert_eq!(printed.stdout, "");
            }

            #[test]
            #[$attribute]
            fn without_a_clock_init_fails() {
                run_without_a_clock(&PROGRAM);
            }
        }
    };
}

suite!(bridged, Module::Bridged, [GFORTRAN, "-fcheck=all"]);
suite!(standalone, Module::Standalone, [GFORTRAN, "-fcheck=all"]);
suite!(upstream, Module::Upstream, [GFORTRAN]);
suite!(
    bridged_i8,
    Module::Bridged,
    [GFORTRAN, "-fdefault-integer-8"]
);
suite!(
    standalone_i8,
    Module::Standalone,
    [GFORTRAN, "-fdefault-integer-8"]
);
suite!(
    bridged_flang,
    Module::Bridged,
    [FLANG],
    ignore = "needs flang-19; run by scripts/test --full"
);
suite!(
    standalone_flang,
    Module::Standalone,
    [FLANG],
    ignore = "needs flang-19; run by scripts/test --full"
);

fn run_without_a_clock(program: &Program) {
    let directory = Scratch::new();
    let mut cc = directory.command("cc");
    cc.args(["-shared", "-fPIC", "-o", "no_clock.so"]);
    cc.arg(test_source("conformance/no_clock.c")).succeeds();
    let mut case = program.case(&directory, "without_a_clock_init_fails");
    case.env("LD_PRELOAD", directory.join("no_clock.so"))
        .succeeds();
}

#[test]
fn the_module_compiles_under_flags_that_merge_two_kinds() {
    let directory = Scratch::new();
    let mut gfortran = directory.command(GFORTRAN);
    gfortran.args(["-freal-4-real-8", "-finteger-4-integer-8", "-fsyntax-only"]);
    gfortran
        .arg(source("fortran/scope_profiler.f90"))
        .succeeds();
}

#[test]
fn the_module_is_fortran_2008_without_a_warning() {
    let directory = Scratch::new();
    for flags in [&["-O2"][..], &["-fdefault-integer-8", "-fdefault-real-8"]] {
        let mut gfortran = directory.command(GFORTRAN);
        gfortran.args([
            "-std=f2008",
            "-Wall",
            "-Wextra",
            "-pedantic",
            "-Werror",
            "-c",
        ]);
        gfortran
            .args(flags)
            .arg(source("fortran/scope_profiler.f90"))
            .succeeds();
    }
}
