//! The example's profile.

use scope_tests::{Run, Scratch, call_paths, inspect};

#[test]
fn the_librarys_procedures_nest_in_the_hosts_region() {
    let directory = Scratch::new();
    let printed = directory
        .command(env!("CARGO_BIN_EXE_instrumented"))
        .succeeds();
    assert_eq!(printed.stdout, "u(0.5) = 0.125000\n");
    let paths = call_paths(&inspect(directory.join("traces")));
    let calls = |name| {
        let is_in_host = |path: &str| path.starts_with("instrumented::middle_of_solution > ");
        let found = paths
            .iter()
            .find(|(path, _)| is_in_host(path) && path.ends_with(name));
        *found.unwrap_or_else(|| panic!("{name} in {paths:?}")).1
    };
    assert_eq!(
        ["solve", "vectors::laplacian", "vectors::dot"].map(calls),
        [1, 1000, 2001]
    );
    assert_eq!(calls("[scope reads symbols]"), 1);
}
