//! What the build reports, and the mistakes in building that would otherwise be silent.

use std::fs;
use std::sync::PoisonError;

use scope_tests::{Run, Scratch, root};

use crate::harness::{
    BUILDING, Job, MPICH, OPEN_MPI, alone, build_mpi, calls, on_each_mpi, program,
};

on_each_mpi!(every_routine_is_wrapped_in_every_binding_without_a_warning);

fn every_routine_is_wrapped_in_every_binding_without_a_warning(job: Job) {
    let summary = fs::read_to_string(job.mpi.wrappers().join("scope-mpi.txt")).unwrap();
    assert_eq!(summary.matches("  enabled, ").count(), 4, "{summary}");
    // MPICH 4.0 has no large-count file routines in Fortran.
    let mut left_out = summary
        .split_whitespace()
        .filter(|word| word.starts_with("MPI_"));
    assert!(
        left_out.all(|name| name.starts_with("MPI_File_") && name.ends_with("_c")),
        "{summary}"
    );
}

#[test]
fn the_crate_knows_its_own_summary() {
    assert!(scope_mpi::build_summary().contains("use mpi_f08  enabled"));
}

#[test]
fn a_missing_compiler_is_named_with_what_to_install() {
    let scratch = Scratch::new();
    let printed = build_mpi(scratch.path())
        .env("MPICC", "no-such-mpicc")
        .fails();
    assert!(
        printed
            .stderr
            .contains("no-such-mpicc was not found. Install"),
        "{printed:?}"
    );
}

#[test]
fn an_mpi_without_fortran_gets_the_c_binding_and_a_reason_for_the_rest() {
    let job = OPEN_MPI.job();
    let printed = {
        let _alone = BUILDING.lock().unwrap_or_else(PoisonError::into_inner);
        let mut build = build_mpi(job.scratch.path());
        build
            .envs(OPEN_MPI.build_settings())
            .env("MPIFC", "no-such-mpif90")
            .succeeds()
    };
    let reason = "not enabled: cannot run no-such-mpif90";
    assert_eq!(printed.stdout.matches(reason).count(), 3, "{printed:?}");

    job.compile("threads.c", &["-pthread"]);
    let command = ["LD_PRELOAD=./libscope_mpi.so", "./program"];
    alone(|| job.launcher(2).args(command).succeeds());
    assert_eq!(
        calls(&job.inspect("profile_rank00001.spt"), "MPI_Isend"),
        600
    );
}

#[test]
fn linking_after_mpi_is_pointed_out() {
    let job = OPEN_MPI.job();
    job.compile(
        "threads.c",
        &["-Wl,--no-as-needed", "-lmpi", &job.mpi.library()],
    );
    let directory = format!("LD_LIBRARY_PATH={}", job.mpi.wrappers().display());
    let printed = alone(|| job.launcher(2).args([&directory, "./program"]).succeeds());
    assert!(
        printed.stderr.contains("put -lscope_mpi first"),
        "{printed:?}"
    );
}

#[test]
#[ignore = "needs MPICH; run by scripts/test --full"]
fn a_build_for_the_other_mpi_says_so_and_lets_the_program_run() {
    for (used, built_for) in [(&MPICH, &OPEN_MPI), (&OPEN_MPI, &MPICH)] {
        let job = used.job();
        let preload = format!("LD_PRELOAD=libm.so.6 {}", built_for.library());
        // A Fortran program does not name MPI's C library, so the loader finds the wrong one first.
        for source in [program("late.c"), root().join("examples/mpi/halo.f90")] {
            job.compiler(source).succeeds();
            let plain = alone(|| job.launcher(4).arg("./program").succeeds());
            let printed = alone(|| job.launcher(4).args([&preload, "./program"]).succeeds());
            assert_eq!(printed.stdout, plain.stdout);
            let notices = printed.stderr.matches("built for another MPI").count();
            assert_eq!(notices, 4, "{printed:?}");
        }
    }
}
