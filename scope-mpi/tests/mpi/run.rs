//! `scope run` inside a launcher, and around one.

use std::process::Command;

use scope_tests::{Printed, Run, scope_run};

use crate::harness::{Job, MPICH, OPEN_MPI, OPEN_MPI_5, STANDARD_ABI, alone, calls, on_each_mpi};

on_each_mpi!(
    each_rank_is_wrapped_and_one_answers,
    a_rerun_on_fewer_ranks_leaves_none_of_the_last,
    the_launcher_may_be_inside,
    ranks_that_fail_keep_their_status_and_answer_once,
    without_wrappers_it_says_how_to_build_them,
);

/// `scope run`, which knows of the wrappers for the job's MPI.
fn wrapping<'a>(command: &'a mut Command, job: &Job) -> &'a mut Command {
    let wrappers = job.mpi.wrappers();
    command.args(scope_run()).arg("--library-dir").arg(wrappers)
}

#[track_caller]
fn assert_one_answer(printed: &Printed) {
    assert_eq!(
        printed.stderr.matches("report.html").count(),
        1,
        "{printed:?}"
    );
}

#[track_caller]
fn assert_traced(job: &Job, printed: &Printed, ranks: u64) {
    assert_one_answer(printed);
    let is_clean = !printed.stderr.contains("warning") && !printed.stderr.contains("scope:");
    assert!(
        is_clean && printed.stderr.contains("MPI_Init"),
        "{printed:?}"
    );
    assert_eq!(calls(&job.inspect("scope-traces"), "MPI_Init"), ranks);
}

fn each_rank_is_wrapped_and_one_answers(job: Job) {
    job.compile("brief.c", &[]);
    for program in [&["./program"][..], &["sh", "-c", "ls; ./program; ls"]] {
        let mut launcher = job.launcher(3);
        wrapping(&mut launcher, &job).args(program);
        assert_traced(&job, &alone(|| launcher.succeeds()), 3);
    }
}

fn a_rerun_on_fewer_ranks_leaves_none_of_the_last(job: Job) {
    job.compile("brief.c", &[]);
    for ranks in [3, 2, 1] {
        let mut launcher = job.launcher(ranks);
        wrapping(&mut launcher, &job).arg("./program");
        assert_traced(&job, &alone(|| launcher.succeeds()), ranks as u64);
    }
}

fn the_launcher_may_be_inside(job: Job) {
    job.compile("brief.c", &[]);
    let launcher = job.launcher(2);
    let mut run = job.scratch.command("env");
    run.envs(
        launcher
            .get_envs()
            .filter_map(|(name, value)| Some((name, value?))),
    );
    wrapping(&mut run, &job).arg(launcher.get_program());
    run.args(launcher.get_args()).arg("./program");
    assert_traced(&job, &alone(|| run.succeeds()), 2);
}

fn ranks_that_fail_keep_their_status_and_answer_once(job: Job) {
    job.compile("brief.c", &[]);
    let mut launcher = job.launcher(2);
    wrapping(&mut launcher, &job).args(["sh", "-c", "./program; exit 3"]);
    let printed = alone(|| launcher.fails());
    assert_eq!(printed.status.code(), Some(3));
    assert_one_answer(&printed);
}

fn without_wrappers_it_says_how_to_build_them(job: Job) {
    job.compile("polling.c", &[]);
    let mut launcher = job.launcher(2);
    launcher.args(scope_run()).arg("./program");
    let printed = alone(|| launcher.succeeds());
    assert_one_answer(&printed);
    assert_eq!(
        printed.stderr.matches("scripts/build-mpi").count(),
        1,
        "{printed:?}"
    );
}

#[test]
#[ignore = "needs MPICH; run by scripts/test --full"]
fn of_two_builds_the_one_for_the_programs_mpi_is_chosen() {
    for (mpi, other) in [(&OPEN_MPI, &MPICH), (&MPICH, &OPEN_MPI)] {
        let job = mpi.job();
        let source = "use mpi\ncall MPI_Init(i)\ncall MPI_Finalize(i)\nend\n";
        job.compiler(job.scratch.write("brief.f90", source))
            .succeeds();
        let mut launcher = job.launcher(2);
        wrapping(&mut launcher, &other.job()).arg("--library-dir");
        launcher.arg(mpi.wrappers()).arg("./program");
        assert_traced(&job, &alone(|| launcher.succeeds()), 2);
    }
}

#[test]
#[ignore = "needs conda-forge's MPIs; run by scripts/test --full"]
fn of_two_builds_for_libraries_of_one_name_the_programs_version_is_chosen() {
    let job = OPEN_MPI_5.job();
    job.compile("brief.c", &[]);
    let mut launcher = job.launcher(1);
    launcher.args(["LD_DEBUG=files", "LD_DEBUG_OUTPUT=loaded"]);
    wrapping(&mut launcher, &OPEN_MPI.job()).arg("--library-dir");
    launcher.arg(job.mpi.wrappers()).arg("./program");
    assert_traced(&job, &alone(|| launcher.succeeds()), 1);
    let search = |library| {
        let mut grep = job.scratch.command("sh");
        grep.args(["-c", "grep -qF \"$0\" loaded.*"]).arg(library);
        grep
    };
    search(job.mpi.library()).succeeds();
    search(OPEN_MPI.library()).fails();
}

#[test]
#[ignore = "needs conda-forge's MPIs; run by scripts/test --full"]
fn a_program_of_the_standard_abi_gets_its_wrappers() {
    each_rank_is_wrapped_and_one_answers(STANDARD_ABI.job());
}
