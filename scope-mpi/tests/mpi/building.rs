//! What the build reports, and the mistakes in building that would otherwise be silent.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use scope_tests::{Run, Scratch, root};

use crate::harness::{
    Job, MPICH, MPICH_5, OPEN_MPI, STANDARD_ABI, alone, build_mpi, calls, on_each_current_mpi,
    on_each_mpi, program,
};

on_each_mpi!(every_routine_is_wrapped_in_every_binding_without_a_warning);
on_each_current_mpi!(every_routine_is_wrapped_in_every_binding_without_a_warning);

fn every_routine_is_wrapped_in_every_binding_without_a_warning(job: Job) {
    let summary = fs::read_to_string(job.mpi.wrappers().join("scope-mpi.txt")).unwrap();
    assert_eq!(summary.matches("  enabled, ").count(), 4, "{summary}");
    // MPICH 4.0 has no large-count file routines in Fortran. Open MPI 5.0's mpi_f08 leaves out the
    // first of these, and declares the others with an argument too few.
    let odd = [
        "MPI_Intercomm_create_from_groups",
        "MPI_Psend_init",
        "MPI_Precv_init",
    ];
    let is_odd = |name| summary.contains("Open MPI 5.0") && odd.contains(&name);
    let mut left_out = summary
        .split_whitespace()
        .filter(|word| word.starts_with("MPI_"));
    assert!(
        left_out.all(|name| is_odd(name) || name.starts_with("MPI_File_") && name.ends_with("_c")),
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
    let mut build = build_mpi(job.scratch.path());
    build.envs(OPEN_MPI.build_settings());
    let printed = build.env("MPIFC", "no-such-mpif90").succeeds();
    let reason = "not enabled: cannot run no-such-mpif90";
    assert_eq!(printed.stdout.matches(reason).count(), 3, "{printed:?}");

    job.compile("threads.c", &["-pthread"]);
    let command = ["LD_BIND_NOW=1", "LD_PRELOAD=./libscope_mpi.so", "./program"];
    alone(|| job.launcher(2).args(command).succeeds());
    assert_eq!(
        calls(&job.inspect("profile_rank00001.spt"), "MPI_Isend"),
        600
    );
}

#[test]
fn a_binding_that_the_mpi_has_and_we_cannot_build_is_an_error_until_it_is_waived() {
    let scratch = Scratch::new();
    let script = "#!/bin/sh
        case $* in *f08_constants.f90*) echo 'Error: not today' >&2; exit 1; esac
        exec mpif90.openmpi \"$@\"";
    let compiler = scratch.write("mpif90", script);
    fs::set_permissions(&compiler, PermissionsExt::from_mode(0o755)).unwrap();
    let mut build = build_mpi(&scratch.join("wrappers"));
    build.envs(OPEN_MPI.build_settings()).env("MPIFC", compiler);

    let printed = build.fails();
    for part in ["Error: not today", "add mpi_f08 to MPIFC_WITHOUT"] {
        assert!(printed.stderr.contains(part), "{printed:?}");
    }
    assert_eq!(fs::read_dir(scratch.join("wrappers")).unwrap().count(), 0);

    let printed = build.env("MPIFC_WITHOUT", "mpi_f08").succeeds();
    assert_eq!(
        printed.stdout.matches("  enabled, ").count(),
        3,
        "{printed:?}"
    );
}

#[test]
#[ignore = "needs MPICH; run by scripts/test --full"]
fn compilers_of_two_mpis_are_refused() {
    let scratch = Scratch::new();
    let mut build = build_mpi(scratch.path());
    build.envs(OPEN_MPI.build_settings());
    let printed = build.env("MPIFC", MPICH.tool("mpif90")).fails();
    let why = "mpif90.mpich belongs to another MPI than mpicc.openmpi";
    assert!(printed.stderr.contains(why), "{printed:?}");
}

#[test]
fn the_library_may_be_linked_ahead_of_the_sources() {
    let job = OPEN_MPI.job();
    let directory = job.mpi.wrappers().display();
    let flags = ["-I", "-L", "-Wl,-rpath,"].map(|flag| format!("{flag}{directory}"));
    // The first needs the module too.
    for (compiler, source) in [("mpif90", "annotated.f90"), ("mpicc", "at_exit.c")] {
        let mut link = job.scratch.command(job.mpi.tool(compiler));
        link.args(&flags).args(["-Wl,--as-needed", "-lscope_mpi"]);
        link.arg(program(source)).args(["-o", "program"]).succeeds();
    }
    alone(|| job.launcher(2).arg("./program").succeeds());
    assert_eq!(calls(&job.inspect("."), "MPI_Barrier"), 2);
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

#[test]
#[ignore = "needs conda-forge's MPIs; run by scripts/test --full"]
fn another_abi_or_library_of_the_same_product_is_another_mpi() {
    for (used, built_for) in [
        (&MPICH_5, &STANDARD_ABI),
        (&STANDARD_ABI, &MPICH_5),
        (&MPICH_5, &MPICH),
    ] {
        let job = used.job();
        job.compile("brief.c", &[]);
        let preload = format!("LD_PRELOAD={}", built_for.library());
        let printed = alone(|| job.launcher(1).args([&preload, "./program"]).succeeds());
        assert!(
            printed.stderr.contains("built for another MPI"),
            "{printed:?}"
        );
    }
}

/// Intel MPI and MVAPICH 2 give their libraries MPICH's name. The library here stands in for
/// them, with what they say of themselves.
#[test]
#[ignore = "needs MPICH; run by scripts/test --full"]
fn intel_mpi_and_mvapich_are_told_from_mpich_and_open_mpi() {
    let source = "#include <string.h>
        int PMPI_Get_library_version(char *text, int *length) {
            *length = strlen(strcpy(text, NAME));
            return 0;
        }";
    let job = MPICH.job();
    let source = job.scratch.write("other.c", source);
    for name in [
        "Intel(R) MPI Library 2021.18.1 for Linux* OS",
        "MVAPICH Version: 4.1",
    ] {
        let mut cc = job.scratch.command("cc");
        cc.args([
            "-shared",
            "-fPIC",
            "-o",
            "libmpi.so.12",
            &format!("-DNAME={name:?}"),
        ]);
        cc.arg(&source).succeeds();
        for built_for in [&MPICH, &OPEN_MPI] {
            let mut program = job.scratch.command("true");
            program.env(
                "LD_PRELOAD",
                format!("./libmpi.so.12 {}", built_for.library()),
            );
            let printed = program.succeeds();
            assert!(
                printed.stderr.contains(&format!("this program's ({name})")),
                "{printed:?}"
            );
        }
    }
}
