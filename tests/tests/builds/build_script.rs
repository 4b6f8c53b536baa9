//! `scope_fortran_build::Build`, in a real build script.

use std::fs;

use scope_tests::{FLANG, GFORTRAN, Run, root};

use crate::outside::{Project, copy};

/// A project with the sources in `kernels/`. Its program prints 12345.
fn kernels(name: &'static str) -> Project {
    let build = root().join("scope-fortran/build");
    let dependency = format!("[build-dependencies]\nscope-fortran-build.path = {build:?}\n");
    let project = Project::new(name, &dependency);
    let files = &project.files;
    copy(
        root().join("tests/tests/builds/kernels"),
        &files.join("src"),
    );
    fs::rename(files.join("src/build.rs"), files.join("build.rs")).unwrap();
    project
}

fn answer(project: &Project, settings: &[(&str, &str)]) -> String {
    project
        .cargo(&["build"])
        .envs(settings.iter().copied())
        .succeeds();
    project.program("debug").succeeds().stdout.trim().to_owned()
}

fn edit(project: &Project, file: &str, from: &str, to: &str) {
    let text = fs::read_to_string(project.files.join(file)).unwrap();
    assert!(text.contains(from));
    project.files.write(file, text.replace(from, to));
}

fn builds_and_follows_changes(project: &Project, compiler: &str) {
    let fc = ("FC", compiler);
    assert_eq!(answer(project, &[fc]), "12345");
    let again = project.cargo(&["build"]).envs([fc]).succeeds().stderr;
    assert!(!again.contains("Compiling"), "{again}");

    edit(project, "src/branch.f90", "= 1", "= 9");
    assert_eq!(answer(project, &[fc]), "92345");
    edit(project, "src/include/legacy.inc", "+ 1", "+ 7");
    assert_eq!(answer(project, &[fc]), "98345");
    edit(project, "src/include/digits.h", "4", "6");
    assert_eq!(answer(project, &[fc]), "98365");
    project
        .files
        .write("my flags/digits.h", "#define FROM_HEADER EXTRA\n");
    fs::remove_file(project.files.join("src/include/digits.h")).unwrap();
    assert_eq!(
        answer(project, &[fc, ("FFLAGS", "-I 'my flags' -DEXTRA=0 -flto")]),
        "98305"
    );
}

#[test]
fn sources_of_every_kind_build_in_any_order_and_again_after_any_change() {
    builds_and_follows_changes(&kernels("kernels-gfortran"), GFORTRAN);
}

#[test]
#[ignore = "needs flang; run by scripts/test --full"]
fn flang_builds_them_too() {
    builds_and_follows_changes(&kernels("kernels-flang"), FLANG);
}

#[test]
fn a_runtime_that_only_the_compiler_knows_of_is_found_when_linking_and_when_running() {
    let project = kernels("kernels-runtime");
    let files = &project.files;
    files.write("opt/vendor.c", "int vendor_answer(void) { return 42; }");
    let mut cc = files.command("cc");
    cc.args(["-shared", "opt/vendor.c", "-o", "opt/libvendor.so"])
        .succeeds();
    let wrapper = format!("exec gfortran \"$@\" -L{:?} -lvendor", files.join("opt"));
    files.write("opt/fc", wrapper);
    edit(&project, "src/main.rs", "answer", "vendor_answer");

    assert_eq!(
        answer(
            &project,
            &[("FC", &format!("sh {:?}", files.join("opt/fc")))]
        ),
        "42"
    );
}

#[test]
fn stray_and_stale_modules_are_not_used() {
    let project = kernels("kernels-stray");
    project
        .files
        .write("src/util_a.mod", "left by another compiler");
    project
        .files
        .write("util_a.mod", "left by another compiler");
    assert_eq!(answer(&project, &[]), "12345");

    fs::remove_file(project.files.join("src/util_a.mod")).unwrap();
    edit(&project, "src/a/util.F90", "util_a", "renamed");
    let printed = project.cargo(&["build"]).fails().stderr;
    assert!(
        printed.contains("src/legacy.f") && printed.contains("util_a.mod"),
        "{printed}"
    );
}

#[test]
fn each_mistake_is_named_with_its_remedy() {
    let project = kernels("kernels-mistakes");
    let assert_says = |settings: &[(&str, &str)], expected: &str| {
        let printed = project
            .cargo(&["build"])
            .envs(settings.iter().copied())
            .fails()
            .stderr;
        assert!(printed.contains(expected), "{printed}");
    };
    assert_says(
        &[("FC", "no-such-fortran")],
        "(tried no-such-fortran). Install one",
    );
    assert_says(
        &[("FC", "no-such-fortran")],
        "sudo apt-get install gfortran",
    );
    assert_says(&[("FFLAGS", "-DNEVER")], "none can be compiled first");
    assert_says(&[("FFLAGS", "-I'oops")], "FFLAGS has an unclosed quote");

    edit(
        &project,
        "src/shapes.f90",
        "implicit none",
        "use scope_profiler",
    );
    assert_says(
        &[],
        "src/shapes.f90 uses `scope_profiler`: add scope-fortran",
    );
    fs::remove_file(project.files.join("src/shapes.f90")).unwrap();
    assert_says(&[], "src/shapes.f90: No such file");
}

fn passes_an_internal_procedure(project: &Project, compiler: &str) {
    let said = || {
        let mut build = project.cargo(&["build"]);
        build.env("FC", compiler).succeeds().stderr
    };
    assert!(!said().contains("execstack"));
    edit(project, "build.rs", "answer.F90", "callback.f90");
    assert!(said().contains("linked with -Wl,-z,execstack"));
    assert_eq!(answer(project, &[("FC", compiler)]), "42");
}

#[test]
fn only_fortran_that_passes_an_internal_procedure_gets_an_executable_stack() {
    passes_an_internal_procedure(&kernels("kernels-callback"), GFORTRAN);
}

#[test]
#[ignore = "needs flang; run by scripts/test --full"]
fn flang_passes_an_internal_procedure_and_says_that_it_cannot_instrument() {
    let project = kernels("kernels-callback-flang");
    passes_an_internal_procedure(&project, FLANG);

    edit(
        &project,
        "build.rs",
        ".openmp(true)",
        ".openmp(true).instrument(true)",
    );
    let mut build = project.cargo(&["build"]);
    let printed = build.env("FC", FLANG).fails().stderr;
    assert!(
        printed.contains("add scope-fortran to this package's"),
        "{printed}"
    );
    // This stands in for the dependency, which would take long to build.
    let printed = build
        .env("DEP_SCOPE_FORTRAN_MODULES", "src")
        .succeeds()
        .stderr;
    assert!(
        printed.contains("nothing is instrumented") && printed.contains("`scope run`"),
        "{printed}"
    );
}
