//! Finding the libraries, the command's two names, and programs that cannot be profiled.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;

use scope_tests::{Printed, Run, copy_program, preload_library, scope_import};

use crate::place::{Place, hottest};

/// `prefix/bin/scope-import`, with nothing around it.
fn install_command(place: &Place, prefix: &str) -> PathBuf {
    let command = place.write(format!("{prefix}/bin/scope-import"), "");
    copy_program(scope_import().get_program(), &command);
    command
}

#[track_caller]
fn assert_refused(printed: &Printed, status: i32, advice: &str) {
    assert_eq!(
        (printed.status.code(), &*printed.stdout),
        (Some(status), "")
    );
    assert_eq!(printed.stderr.lines().count(), 1, "{printed:?}");
    assert!(printed.stderr.contains(advice), "{printed:?}");
}

#[test]
fn the_library_is_found_from_the_command_wherever_they_were_moved() {
    let place = Place::with("work");
    let command = install_command(&place, "a b:c");
    let run = || {
        let mut run = place.command(&command);
        run.args(["run", "-q", "./work"]);
        run
    };
    assert_refused(&run().fails(), 2, "scripts/install --no-command");

    for directory in ["lib", "bin"] {
        let library = place.join(format!("a b:c/{directory}/libscope_preload.so"));
        fs::create_dir_all(library.parent().unwrap()).unwrap();
        symlink(preload_library(), &library).unwrap();
        assert_eq!(run().succeeds().stderr, "");
        assert_eq!(hottest(&place.recorded()), "burn");
        fs::remove_file(library).unwrap();
    }
}

#[test]
fn a_program_that_loads_no_recorder_gets_one_line_and_is_not_run() {
    let place = Place::with("work");
    place.compile("cc", "work.c", &["-static", "-o", "static"]);
    assert_refused(&place.run(&["./static"]).fails(), 2, "without -static");
    assert_refused(&place.run(&["./absent"]).fails(), 127, "no such program");
    assert_refused(&place.run(&["work"]).fails(), 127, "type ./work");
    for (mode, status, advice) in [(0o4755, 2, "a plain copy"), (0o644, 126, "denied")] {
        fs::set_permissions(place.join("work"), Permissions::from_mode(mode)).unwrap();
        assert_refused(&place.run(&["./work"]).fails(), status, advice);
    }
}

#[test]
fn a_program_with_the_address_sanitizer_runs() {
    let place = Place::new();
    place.compile("cc", "work.c", &["-fsanitize=address", "-o", "work"]);
    assert_eq!(place.run(&["./work"]).succeeds().stdout, "worked\n");
    assert_eq!(hottest(&place.recorded()), "burn");
}
