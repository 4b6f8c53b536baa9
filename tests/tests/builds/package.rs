//! The wheel and the archive, on a machine that has compilers and MPI but no Rust.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use scope_tests::{Run, Scratch, call_paths, inspect, python, root};

use crate::cargo::assert_command_works;
use crate::outside::{assert_series_is_profiled, sharing_builds, target_lock, with_open_mpi};

/// Packs a debug installation. Building HDF5 takes too long here, so it needs the system's.
fn packages(scratch: &Scratch) -> [PathBuf; 2] {
    let _lock = target_lock();
    let mut install = scratch.command(root().join("scripts/install"));
    sharing_builds(&mut install).arg("prefix").succeeds();
    let mut package = scratch.command(root().join("scripts/package"));
    let printed = sharing_builds(&mut package)
        .args(["--from", "prefix", "dist"])
        .succeeds();
    assert!(
        printed.stderr.contains("work only where libhdf5"),
        "{printed:?}"
    );
    fs::remove_dir_all(scratch.join("prefix")).unwrap();
    let files = Vec::from_iter(printed.stdout.lines().map(PathBuf::from));
    files.try_into().unwrap()
}

/// A shell that has `prefix` and the system's programs, and nothing else.
fn shell(scratch: &Scratch, prefix: &Path, script: &str) -> Command {
    let mut shell = scratch.command("sh");
    let path = format!("{}/bin:/usr/bin:/bin", prefix.display());
    shell
        .env_clear()
        .env("PATH", path)
        .env("HOME", scratch.path());
    shell.args(["-ec", script]);
    shell
}

#[test]
#[ignore = "needs a second build of scope-import; run by scripts/test --full"]
fn the_wheel_and_the_archive_profile_a_program_and_build_mpi_wrappers_without_rust() {
    let scratch = Scratch::new();
    let [wheel, archive] = packages(&scratch);
    let name = wheel.file_name().unwrap().to_string_lossy();
    assert!(
        name.contains("-py3-none-linux_"),
        "{name} promises too much"
    );

    let venv = scratch.join("venv");
    python()
        .args(["-m", "venv", "--without-pip"])
        .arg(&venv)
        .succeeds();
    let mut pip = python();
    pip.args(["-m", "pip", "--python"])
        .arg(venv.join("bin/python"));
    pip.args(["install", "--no-index"]).arg(&wheel).succeeds();
    scratch.command("tar").arg("-xzf").arg(archive).succeeds();
    let unpacked = scratch.join("moved");
    fs::rename(
        scratch.join(concat!("scope-", env!("CARGO_PKG_VERSION"))),
        &unpacked,
    )
    .unwrap();

    for prefix in [&venv, &unpacked] {
        assert_command_works(prefix);
        profiles_and_links(prefix);
        let notices = fs::read_to_string(prefix.join("share/doc/scope/THIRD-PARTY.txt")).unwrap();
        for owner in [
            "The HDF Group",
            "Bitstream",
            "Mark Adler",
            "Marc Alexander Lehmann",
        ] {
            assert!(notices.contains(owner), "{owner}");
        }
    }
    builds_wrappers_that_scope_run_finds(&venv);
}

fn profiles_and_links(prefix: &Path) {
    let scratch = Scratch::new();
    let script = r#"
        export PKG_CONFIG_PATH="$0/lib/pkgconfig"
        gfortran -ffree-line-length-none $(pkg-config --variable=fortran_module scope) "$1" \
            $(pkg-config --cflags --libs scope-static) -o series
        scope run -- true
        scope run -- ./series
        scope report scope-traces"#;
    let source = root().join("examples/programs/series.f90");
    shell(&scratch, prefix, script)
        .args([prefix, &source])
        .succeeds();
    assert!(
        fs::read_to_string(scratch.join("report.html"))
            .unwrap()
            .contains("series")
    );
    assert_series_is_profiled(&scratch.join("series"));
}

fn builds_wrappers_that_scope_run_finds(prefix: &Path) {
    let scratch = Scratch::new();
    let run = "mpirun.openmpi --allow-run-as-root --oversubscribe -n 2 scope run -- ./a.out";
    let mut before = shell(&scratch, prefix, &format!("mpicc.openmpi \"$0\"; {run}"));
    let polling = root().join("scope-mpi/tests/programs/polling.c");
    let printed = before.arg(polling).succeeds();
    assert!(
        printed.stderr.contains("venv/bin/scope-build-mpi`"),
        "{printed:?}"
    );

    let script = format!("mpif90.openmpi \"$0\"; scope-build-mpi; {run}");
    let mut after = shell(&scratch, prefix, &script);
    after.arg(root().join("examples/mpi/halo.f90"));
    with_open_mpi(&mut after).envs([("MPICC_FLAGS", "-O0"), ("MPIFC_FLAGS", "-O0")]);
    let printed = after.succeeds();
    assert_eq!(
        printed.stdout.matches("  enabled, ").count(),
        4,
        "{printed:?}"
    );
    assert_eq!(
        call_paths(&inspect(scratch.join("scope-traces")))["MPI_Init"],
        2
    );
}
