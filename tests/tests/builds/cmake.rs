//! `examples/cmake`, with `find_package` and with `FetchContent`.

use std::path::Path;

use scope_tests::{FLANG, Run, Scratch, root};

use crate::outside::{
    assert_mpi_series_is_profiled, assert_plain_series_is_profiled, assert_series_is_profiled,
    examples, needs_library, prefix, repository, sharing_builds, target_lock,
};

const SERIAL: [&str; 3] = ["series_standalone", "series_fortran", "series_c"];
const WITH_MPI: [&str; 3] = [
    "-DSCOPE_MPI=ON",
    "-DMPI_C_COMPILER=mpicc.openmpi",
    "-DMPI_Fortran_COMPILER=mpif90.openmpi",
];

fn build(project: &Scratch, source: impl AsRef<Path>, directory: &str, options: &[&str]) {
    let mut configure = project.command("cmake");
    configure.args(["-Werror=dev", "-DSCOPE_CARGO_PROFILE=dev", "-B", directory]);
    sharing_builds(&mut configure)
        .args(options)
        .arg(source.as_ref())
        .succeeds();
    sharing_builds(&mut project.command("cmake"))
        .args(["--build", directory])
        .succeeds();
}

fn example(options: &[&str], programs: &[&str]) -> Scratch {
    let project = examples(&["cmake", "programs"]);
    build(&project, "cmake", "build", options);
    for program in programs {
        assert_series_is_profiled(&project.join("build").join(program));
    }
    project
}

fn installed_at(prefix: &Path) -> String {
    format!("-DCMAKE_PREFIX_PATH={}", prefix.display())
}

#[test]
fn find_package_gives_targets_for_fortran_c_and_mpi() {
    let project = example(
        &[&WITH_MPI[..], &[&installed_at(prefix())]].concat(),
        &SERIAL,
    );
    assert_mpi_series_is_profiled(&project.join("build/series_mpi"));
    assert_plain_series_is_profiled(&project.join("build/series_instrumented"));
    assert!(!needs_library(
        &project.join("build/series_c"),
        "libscope_fortran.so"
    ));
}

#[test]
fn cmake_installs_scope_and_a_project_of_shared_libraries_gets_the_shared_recorder() {
    let installer = Scratch::new();
    {
        let _lock = target_lock();
        build(&installer, root(), "build", &[]);
        let mut install = installer.command("cmake");
        install
            .args(["--install", "build", "--prefix", "prefix"])
            .succeeds();
    }
    let options = [
        "-DBUILD_SHARED_LIBS=ON",
        &installed_at(&installer.join("prefix")),
    ];
    let project = example(&options, &SERIAL);
    assert_plain_series_is_profiled(&project.join("build/series_instrumented"));
    assert!(needs_library(
        &project.join("build/series_c"),
        "libscope_fortran.so"
    ));

    let mut wanting_mpi = project.command("cmake");
    let printed = wanting_mpi.args(["-DSCOPE_MPI=ON", "build"]).fails().stderr;
    assert!(printed.contains("There is no scope::mpi"), "{printed}");
}

#[test]
#[ignore = "needs flang; run by scripts/test --full"]
fn the_projects_own_compiler_builds_the_module() {
    let flang = format!("-DCMAKE_Fortran_COMPILER={FLANG}");
    example(&[&flang, &installed_at(prefix())], &SERIAL);
}

#[test]
fn fetch_content_gives_the_same_targets() {
    // The checkout stands in for the clone, in which Cargo would compile our crates again.
    let source = format!("-DFETCHCONTENT_SOURCE_DIR_SCOPE={}", root().display());
    let url = format!("-DSCOPE_REPOSITORY={}", repository());
    let _lock = target_lock();
    let project = example(&[&WITH_MPI[..], &[&source, &url]].concat(), &SERIAL);
    assert_mpi_series_is_profiled(&project.join("build/series_mpi"));
}

#[test]
fn fetch_content_clones_the_standalone_module_and_never_runs_cargo() {
    let url = format!("-DSCOPE_REPOSITORY={}", repository());
    let options = [
        &url,
        "-DSCOPE_STANDALONE_ONLY=ON",
        "-DSCOPE_CARGO=/bin/false",
    ];
    example(&options, &["series_standalone"]);
}
