//! What the bridged module does beyond scope-profiler's.

use std::sync::LazyLock;

use scope_tests::{FLANG, GFORTRAN, Run, Scratch};

use crate::program::{Module, Program, cases};
use crate::saved::Saved;

const SOURCES: [&str; 2] = ["conformance/support.f90", "additions.f90"];

static PROGRAM: LazyLock<Program> = LazyLock::new(|| {
    let compiler = [GFORTRAN, "-fopenmp", "-fcheck=all"];
    Program::fortran("additions", Module::Bridged, &compiler, &SOURCES)
});

cases! { PROGRAM, cfg(test):
    openmp_threads_record_every_call
    each_thread_has_its_own_depth_and_its_own_open_calls
    a_call_open_on_another_thread_blocks_reset
    a_name_is_cut_at_a_whole_character
    latin_1_is_saved_as_utf_8
    messages_name_the_region_as_plain_text
    registering_without_memory_fails_and_works_later
    a_flush_without_memory_can_be_retried
    a_guard_ends_its_call_on_any_return
    a_guard_can_be_ended_begun_again_and_copied
    a_guard_never_ends_a_call_of_a_later_session
}

mod flang {
    use super::*;

    static PROGRAM: LazyLock<Program> =
        LazyLock::new(|| Program::fortran("additions-flang", Module::Bridged, &[FLANG], &SOURCES));

    cases! { PROGRAM, ignore = "needs flang-19; run by scripts/test --full":
        a_guard_ends_its_call_on_any_return
        a_guard_can_be_ended_begun_again_and_copied
        a_guard_never_ends_a_call_of_a_later_session
    }
}

#[test]
fn a_program_that_never_finalizes_saves_its_completed_calls_and_keeps_its_exit_status() {
    for (ending, status) in [("end", 0), ("stop", 0), ("error stop", 3)] {
        let directory = Scratch::new();
        let output = PROGRAM.case(&directory, ending).output().unwrap();
        assert_eq!(output.status.code(), Some(status), "{ending}");
        assert_eq!(Saved::read(&directory).calls("a"), 3, "{ending}");
        assert_eq!(Saved::read(&directory).calls("open"), 0, "{ending}");
    }
}

#[test]
fn exit_never_overwrites_a_snapshot_that_the_program_asked_for() {
    let (directory, _) = PROGRAM.run("flush then stop");
    assert_eq!(Saved::read(&directory).calls("a"), 2);
}

#[test]
fn without_a_rank_the_launchers_is_used() {
    for variable in [
        "OMPI_COMM_WORLD_RANK",
        "PMIX_RANK",
        "PMI_RANK",
        "SLURM_PROCID",
    ] {
        let directory = Scratch::new();
        PROGRAM
            .case(&directory, "one call")
            .env(variable, "7")
            .succeeds();
        assert!(directory.join("t_rank00007.spt").exists(), "{variable}");
    }
}

#[test]
fn a_given_rank_wins_and_has_as_many_digits_as_it_needs() {
    let directory = Scratch::new();
    PROGRAM
        .case(&directory, "given rank")
        .env("PMI_RANK", "7")
        .succeeds();
    assert!(directory.join("t_rank123456.spt").exists());
}

#[test]
fn scope_output_replaces_the_prefix() {
    let directory = Scratch::new();
    PROGRAM
        .case(&directory, "one call")
        .env("SCOPE_OUTPUT", "other")
        .succeeds();
    assert!(directory.join("other_rank00000.spt").exists());
    assert!(!directory.join("t_rank00000.spt").exists());
}

#[test]
fn switched_off_every_call_succeeds_and_nothing_is_written() {
    let directory = Scratch::new();
    let mut program = PROGRAM.case(&directory, "switched off");
    assert_eq!(program.env("SCOPE_ENABLED", "0").succeeds().stderr, "");
    assert_eq!(directory.path().read_dir().unwrap().count(), 0);
}

#[test]
fn of_all_the_calls_that_are_dropped_only_the_first_is_reported() {
    let directory = Scratch::new();
    let settings = directory.write("scope.toml", "memory_limit = 200000");
    let mut program = PROGRAM.case(&directory, "past the memory limit");
    let stderr = program.env("SCOPE_CONFIG", settings).succeeds().stderr;
    assert_eq!(stderr.lines().count(), 1, "{stderr}");
    let saved = Saved::read(&directory);
    assert!(saved.calls("a") > 0 && saved.extras.dropped > 0);
    assert_eq!(saved.calls("a") + saved.extras.dropped, 200_000);
}

#[test]
fn a_misspelt_setting_is_named() {
    let directory = Scratch::new();
    let mut program = PROGRAM.case(&directory, "one call");
    let stderr = program.env("SCOPE_ENABLED", "maybe").succeeds().stderr;
    assert!(
        stderr.contains("SCOPE_ENABLED") && stderr.contains("maybe"),
        "{stderr}"
    );
}
