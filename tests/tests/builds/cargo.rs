//! A new crate depends on scope, by git or as packaged crates, and Cargo installs the command.

use std::fs;
use std::path::Path;

use scope_tests::{FLANG, Run, Scratch, cargo, command, root, target_dir};

use crate::outside::{
    Project, SAME_PROFILE, assert_tree, copy, repository, sharing_builds, stable_directory,
};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const PUBLISHED: [&str; 9] = [
    "scope-core",
    "scope-fortran",
    "scope-fortran-build",
    "scope-import",
    "scope-macros",
    "scope-mpi",
    "scope-mpi-build",
    "scope-sdk",
    "scope-trace",
];

/// `examples/mixed` with a manifest of its own, in which our crates come from `source`.
fn mixed(name: &'static str, source: &str, more: &str) -> Project {
    let tables = format!(
        "[dependencies]\nscope-sdk = {source}\nscope-fortran = {source}\n\
         [build-dependencies]\ncc = '1'\nscope-fortran-build = {source}\n{more}"
    );
    let project = Project::new(name, &tables);
    for part in ["build.rs", "src"] {
        copy(
            root().join("examples/mixed").join(part),
            project.files.path(),
        );
    }
    project
}

fn from_git(name: &'static str, more: &str) -> Project {
    mixed(name, &format!("{{ git = '{}' }}", repository()), more)
}

fn assert_one_tree(project: &Project, profile: &str) {
    let printed = project.program(profile).succeeds();
    assert_eq!((&*printed.stdout, &*printed.stderr), ("3.14159\n", ""));
    let pi = format!("{}::pi", project.name);
    let (fortran, c) = (
        format!("{pi} > integrate"),
        format!("{pi} > integrate > integrand"),
    );
    assert_tree(
        project.files.join("traces"),
        &[(&pi, 1), (&fortran, 1), (&c, 1000)],
    );
}

#[test]
fn with_scope_start_each_test_binary_records_a_trace_of_its_own() {
    let tables = format!("[dependencies]\nscope-sdk.git = '{}'\n", repository());
    let project = Project::new("started", &tables);
    let test = |name| format!("#[test] fn works() {{ scope::region!({name:?}); }}");
    let main = r#"#[scope::profile] fn main() {
        scope::Config::new("unused").start_detached().unwrap();
        { scope::region!("early"); }
        let _session = scope::init("own/run").unwrap();
    }"#;
    project.files.write("src/main.rs", main);
    for name in ["first", "second"] {
        project.files.write(format!("tests/{name}.rs"), test(name));
    }
    let settings = [("SCOPE_START", "1"), ("SCOPE_OUTPUT", "traces/run")];
    project.cargo(&["test"]).envs(settings).succeeds();
    let folders = project.files.join("traces").read_dir().unwrap();
    let folders = Vec::from_iter(folders.map(|entry| entry.unwrap().file_name()));
    for name in ["first", "second"] {
        let own = folders
            .iter()
            .find(|it| it.to_str().unwrap().starts_with(name));
        assert_tree(
            project.files.join("traces").join(own.unwrap()),
            &[(name, 1)],
        );
    }

    let printed = project.program("debug").env("SCOPE_START", "1").succeeds();
    assert_eq!(printed.stderr, "");
    let tree = [("started::main", 1), ("started::main > early", 1)];
    assert_tree(project.files.join("own"), &tree);
}

#[test]
fn a_git_dependency_gives_one_tree_from_rust_fortran_and_c() {
    let project = from_git("from_git", "");
    project.files.write(
        "src/scope_profiler.mod",
        "left by a build with scope-profiler",
    );
    project.cargo(&["build"]).succeeds();
    assert_one_tree(&project, "debug");

    let tested = project.cargo(&["test"]).succeeds().stdout;
    assert!(tested.contains("1 passed"), "{tested}");

    // rustc's own linker forgives an order of libraries that GNU ld does not.
    project
        .cargo(&["rustc", "--", "-Clink-arg=-fuse-ld=bfd"])
        .succeeds();
    assert_one_tree(&project, "debug");
}

#[test]
#[ignore = "needs flang; run by scripts/test --full"]
fn flang_builds_the_bridge_and_the_kernels() {
    // Settings of its own give it a directory of its own, so the other tests keep gfortran's.
    let project = from_git(
        "with_flang",
        "[profile.dev.package.scope-fortran]\nopt-level = 1\n",
    );
    project.cargo(&["build"]).env("FC", FLANG).succeeds();
    assert_one_tree(&project, "debug");
    let program = target_dir().join("debug/with_flang");
    let symbols = command("nm").arg(program).succeeds().stdout;
    assert!(
        symbols.contains("_QMscope_profilerPsp_begin_name"),
        "flang's name for it"
    );
}

#[test]
#[ignore = "needs a release build; run by scripts/test --full"]
fn release_builds_link_with_and_without_fat_lto() {
    let project = from_git("in_release", "");
    project.cargo(&["build", "--release"]).succeeds();
    assert_one_tree(&project, "release");
    let mut with_lto = project.cargo(&["build", "--release"]);
    with_lto.env("CARGO_PROFILE_RELEASE_LTO", "fat").succeeds();
    assert_one_tree(&project, "release");
}

/// The installed command makes a report, the output with the most assets, in an empty directory.
pub fn assert_command_works(installed: &Path) {
    let scratch = Scratch::new();
    copy(root().join("tests/fixtures/cloverleaf/np1"), scratch.path());
    let mut import = scratch.command(installed.join("bin/scope-import"));
    import
        .args(["report", "np1", "-o", "report.html"])
        .succeeds();
    let report = fs::read_to_string(scratch.join("report.html")).unwrap();
    assert!(report.contains("update_halo") && report.contains("<script"));
}

#[test]
#[ignore = "needs a second build of scope-import; run by scripts/test --full"]
fn packaged_crates_hold_all_they_need_and_the_command_outlives_its_sources() {
    let crates = stable_directory("packaged");
    let mut package = cargo();
    package.args(["package", "--no-verify", "--allow-dirty"]);
    package.args(PUBLISHED.map(|name| format!("--package={name}")));
    package.arg("--target-dir").arg(&crates).succeeds();
    let mut patches = String::from("[patch.crates-io]\n");
    let unpacked = Scratch::new();
    for name in PUBLISHED {
        let archive = crates.join(format!("package/{name}-{VERSION}.crate"));
        unpacked.command("tar").arg("-xzf").arg(archive).succeeds();
        let path = unpacked.join(format!("{name}-{VERSION}"));
        patches += &format!("{name}.path = {path:?}\n");
    }

    let project = mixed("from_crates", &format!("'{VERSION}'"), &patches);
    project.cargo(&["build"]).succeeds();
    assert_one_tree(&project, "debug");

    let installed = Scratch::new();
    let settings = installed.write("settings.toml", patches + SAME_PROFILE);
    let source = unpacked.join(format!("scope-import-{VERSION}"));
    copy(root().join("Cargo.lock"), &source);
    let mut install = cargo();
    sharing_builds(&mut install).current_dir(installed.path());
    install
        .args(["install", "--debug", "--locked", "--root", ".", "--config"])
        .arg(settings);
    install.arg("--path").arg(source).succeeds();
    drop(unpacked);
    assert_command_works(installed.path());
}
