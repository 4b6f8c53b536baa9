//! How the scripts go about missing packages, against stand-ins for Debian's commands.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use scope_tests::{Run, Scratch, root};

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
