//! The names by which CMake and pkg-config know scope.

use scope_tests::{Run, Scratch, inspect, root, target_dir};

use crate::json::missing;
use crate::program;

const COMPONENTS: &str = "c fortran standalone mpi";

/// Configures a project that gets scope by `how`, and fails unless it has these `scope::` targets.
fn configure(how: &str, targets: &str, options: &[&str]) -> String {
    let project = Scratch::new();
    let lists = format!(
        "cmake_minimum_required(VERSION 3.23)
        project(user C Fortran)
        {how}
        foreach(name {targets})
          if(NOT TARGET scope::${{name}})
            message(SEND_ERROR \"scope::${{name}} is gone\")
          endif()
        endforeach()"
    );
    project.write("CMakeLists.txt", lists);
    let mut cmake = project.command("cmake");
    cmake
        .args(["-LA", "-B", "build"])
        .args(options)
        .succeeds()
        .stdout
}

#[test]
fn the_cmake_project_keeps_its_targets_and_options() {
    let how = format!("add_subdirectory(\"{}\" scope)", root().display());
    let mpi = [
        "-DSCOPE_MPI=ON",
        "-DMPI_C_COMPILER=mpicc.openmpi",
        "-DMPI_Fortran_COMPILER=mpif90.openmpi",
    ];
    let cache = configure(&how, COMPONENTS, &mpi);
    for entry in [
        "SCOPE_MPI:BOOL=ON",
        "SCOPE_STANDALONE_ONLY:BOOL=OFF",
        "SCOPE_CARGO_PROFILE:STRING=release",
        "SCOPE_CARGO:FILEPATH=",
    ] {
        assert!(cache.contains(entry), "no {entry} in {cache}");
    }
    configure(&how, "standalone", &["-DSCOPE_STANDALONE_ONLY=ON"]);
}

#[test]
#[ignore = "slow: installs scope with its MPI wrappers"]
fn an_installation_keeps_its_files_and_packages() {
    let prefix = Scratch::new();
    let mut install = prefix.command(root().join("scripts/install"));
    install
        .env("CARGO_TARGET_DIR", target_dir())
        .env("PROFILE", "dev");
    install
        .env("MPICC", "mpicc.openmpi")
        .env("MPIFC", "mpif90.openmpi");
    install.args(["--mpi", "."]).succeeds();
    for file in [
        "include/scope.h",
        "include/scope_profiler.inc",
        "lib/libscope_fortran.a",
        "lib/libscope_fortran.so",
        "lib/scope-mpi/libscope_mpi.so",
        "share/scope/scope_profiler.f90",
        "share/scope/standalone/scope_profiler.f90",
    ] {
        assert!(prefix.join(file).is_file(), "{file}");
    }

    let ask = |line: &str| {
        let mut ask = prefix.command("pkg-config");
        ask.env("PKG_CONFIG_PATH", prefix.join("lib/pkgconfig"));
        ask.args(line.split(' ')).succeeds().stdout
    };
    for (line, answer) in [
        ("--libs scope", "-lscope_fortran"),
        ("--libs scope-static", "libscope_fortran.a"),
        ("--libs scope-mpi", "-lscope_mpi"),
        ("--variable=fortran_module scope", "scope_profiler.f90"),
        (
            "--variable=fortran_module scope-static",
            "scope_profiler.f90",
        ),
    ] {
        assert!(ask(line).contains(answer), "{line}");
    }

    let how = format!("find_package(scope REQUIRED COMPONENTS {COMPONENTS})");
    let found_at = format!("-DCMAKE_PREFIX_PATH={}", prefix.path().display());
    configure(&how, COMPONENTS, &[&found_at]);

    waits_keep_their_json_keys(&ask("--libs scope-mpi"));
}

/// No fixture has a wait, and recording one takes the wrappers that `libraries` link.
fn waits_keep_their_json_keys(libraries: &str) {
    let run = Scratch::new();
    let mut compiler = run.command("mpicc.openmpi");
    compiler
        .arg(program("late.c"))
        .args(libraries.split_whitespace())
        .succeeds();
    let mut mpirun = run.command("mpirun.openmpi");
    mpirun
        .args([
            "--allow-run-as-root",
            "--oversubscribe",
            "-n",
            "2",
            "./a.out",
        ])
        .succeeds();
    let wanted = [
        ".mpi.waits[].calls integer",
        ".mpi.waits[].caused_by integer",
        ".mpi.waits[].caused_ns integer",
        ".mpi.waits[].kind string",
        ".mpi.waits[].path[] string",
        ".mpi.waits[].wait_ns integer",
    ];
    assert_eq!(missing(&inspect(run.path()), wanted), [""; 0]);
}
