//! An fpm project depends on the standalone module by the repository's address.

use std::fs;

use scope_tests::{Run, Scratch, python, root};

use crate::outside::{assert_tree, repository};

#[test]
fn fpm_builds_the_standalone_module_from_git() {
    let project = Scratch::new();
    let manifest = format!(
        "name = 'series'\n[dependencies]\nscope.git = '{}'\n",
        repository()
    );
    project.write("fpm.toml", manifest);
    let program = fs::read(root().join("examples/programs/series.f90")).unwrap();
    project.write("app/main.f90", program);

    let mut fpm = python();
    fpm.args(["-c", "import fpm; fpm.main()", "run"]);
    let printed = fpm.current_dir(project.path()).succeeds();
    assert!(printed.stdout.ends_with("3.1416\n"), "{printed:?}");
    let trace = project.join("series_rank00000.spt");
    assert_tree(trace, &[("run", 1), ("run > sum", 10)]);
}

#[test]
fn the_fpm_package_has_the_version_of_the_crates() {
    let manifest = fs::read_to_string(root().join("fpm.toml")).unwrap();
    let line = format!("version = {:?}", env!("CARGO_PKG_VERSION"));
    assert!(manifest.lines().any(|it| it == line), "{manifest}");
}
