//! How the scripts go about missing packages and missing tests, against stand-in commands.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use scope_tests::{Run, Scratch, command, root};

/// Runs `script` after `setup.sh`, on a machine that has only `dirname` and shell functions.
fn on_a_bare_machine(scratch: &Scratch, script: &str) -> Command {
    fs::create_dir(scratch.join("bin")).unwrap();
    symlink("/usr/bin/dirname", scratch.join("bin/dirname")).unwrap();
    let mut bash = scratch.command("/bin/bash");
    bash.env("PATH", scratch.join("bin")).arg("-euc");
    bash.arg(format!(
        "source \"$0\"; cargo() {{ :; }}; git() {{ :; }}; {script}"
    ));
    bash.arg(root().join("scripts/setup.sh"));
    bash
}

#[test]
fn only_what_is_missing_is_installed() {
    let scratch = Scratch::new();
    let script = r#"apt-get() { echo "apt-get $*" >&2; }; env() { "${@:2}"; }
        sudo() { [[ $1 == -n ]] || "$@"; }; need_packages git gfortran libhdf5-dev"#;
    let printed = on_a_bare_machine(&scratch, script)
        .env_remove("HDF5_DIR")
        .succeeds()
        .stderr;
    assert!(
        printed.ends_with(" install --no-install-recommends gfortran libhdf5-dev\n"),
        "{printed}"
    );
}

#[test]
fn where_nothing_can_be_installed_the_command_is_printed() {
    let scratch = Scratch::new();
    let printed = on_a_bare_machine(&scratch, "need_packages git cmake").fails();
    assert!(
        printed
            .stderr
            .ends_with("sudo apt-get install --no-install-recommends cmake\n")
    );
    assert_eq!(printed.status.code(), Some(2));
}

#[test]
fn without_micromamba_the_current_mpis_are_refused_by_name() {
    let scratch = Scratch::new();
    let mut script = on_a_bare_machine(&scratch, "need_current_mpis");
    let printed = script.env("CARGO_TARGET_DIR", scratch.path()).fails();
    assert!(
        printed.stderr.starts_with("micromamba is needed"),
        "{printed:?}"
    );
}

/// Runs `script` after `setup.sh`, with a Cargo that runs `old_one` and ignores `slow_one`, if
/// its last argument is part of their names, and that fails if that is `broken`.
fn with_two_tests(script: &str) -> Command {
    let cargo = r#"cargo() {
        [[ old_one != *${!#}* ]] || echo "test old_one ... ok"
        [[ slow_one != *${!#}* ]] || echo "test slow_one ... ignored, slow"
        [[ ${!#} != broken ]] || { echo "test broken ... FAILED"; return 101; }
        echo "test result: ok."
    }"#;
    let mut bash = command("bash");
    bash.arg("-euc")
        .arg(format!("source \"$0\"; {cargo}; {script}; conclude"));
    bash.arg(root().join("scripts/setup.sh"));
    bash
}

#[test]
fn a_step_that_runs_no_test_fails() {
    with_two_tests("step cargo test one").succeeds();
    for filter in ["renamed", "slow"] {
        let printed = with_two_tests(&format!("step cargo test {filter}")).fails();
        assert!(printed.stderr.contains("No test ran."), "{printed:?}");
    }
    let printed = with_two_tests("step cargo test broken").fails();
    assert!(!printed.stderr.contains("No test ran"), "{printed:?}");
}

#[test]
fn each_name_must_match_a_test_that_ran() {
    with_two_tests("step expect_tests old one -- cargo test one").succeeds();
    for name in ["slow", "ok"] {
        let printed =
            with_two_tests(&format!("step expect_tests old {name} -- cargo test one")).fails();
        let complaint = format!("No test ran whose name contains {name}.");
        assert!(printed.stderr.contains(&complaint), "{printed:?}");
    }
}
