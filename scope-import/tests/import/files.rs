//! Profiles on awkward file systems, under awkward names, damaged, or in another program's hands.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, SystemTime};

use scope_tests::{Run, Scratch, python};
use serde_json::json;

use crate::support::{Cli, assert_has, assert_warns, cloverleaf};

/// A directory with `run`, and its profile `p.h5`.
fn imported() -> Scratch {
    let scratch = cloverleaf("base");
    scratch.cli("run -q -o p.h5").succeeds();
    scratch
}

/// A library for `LD_PRELOAD`.
fn shim(scratch: &Scratch, source: &str) -> PathBuf {
    scratch.write("shim.c", source);
    scratch
        .command("gcc")
        .args(["-shared", "-fPIC", "shim.c", "-o", "shim.so"])
        .succeeds();
    scratch.join("shim.so")
}

fn drafts(scratch: &Scratch) -> usize {
    let names = scratch
        .path()
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().file_name());
    names
        .filter(|name| name.as_bytes().starts_with(b".scope-"))
        .count()
}

/// Starts `command`, and returns once it has printed a byte. It is to run until its input ends.
fn holding(command: &mut Command) -> Child {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    std::io::Read::read_exact(child.stdout.as_mut().unwrap(), &mut [0]).unwrap();
    child
}

const EVERY_USE: [&str; 7] = [
    "run -o p.h5",
    "p.h5 -o p.h5 --compress",
    "inspect p.h5",
    "check run p.h5 --max-regression 1",
    "export frames-hdf5 p.h5 --frame-region step -o frames.h5",
    "report p.h5 -o report.html",
    "plot p.h5 -o plots",
];

#[test]
fn profiles_are_written_and_read_where_flock_fails() {
    let scratch = cloverleaf("base");
    let source = "#include <errno.h>\nint flock(int file, int how) { errno = ENOLCK; return -1; }";
    let shim = shim(&scratch, source);
    for arguments in EVERY_USE {
        let printed = scratch.cli(arguments).env("LD_PRELOAD", &shim).succeeds();
        assert_eq!(printed.stderr, "", "{arguments}");
    }
}

#[test]
fn a_directory_whose_name_is_not_utf8_is_like_any_other() {
    let scratch = cloverleaf("base");
    let directory = scratch.join(OsStr::from_bytes(b"caf\xe9"));
    fs::create_dir(&directory).unwrap();
    fs::rename(scratch.join("run"), directory.join("run")).unwrap();
    for arguments in EVERY_USE {
        let printed = scratch.cli(arguments).current_dir(&directory).succeeds();
        assert_eq!(printed.stderr, "", "{arguments}");
    }
    scratch
        .cli("-o again.h5")
        .arg(directory.join("p.h5"))
        .succeeds();
    assert_eq!(scratch.json("again.h5")["ranks"], json!([0, 1, 2, 3]));
}

#[test]
fn a_file_that_another_program_is_writing_is_named_as_that() {
    let scratch = imported();
    let whole = fs::read(scratch.join("p.h5")).unwrap();
    let trace = fs::read(
        scratch
            .join("run")
            .read_dir()
            .unwrap()
            .next()
            .unwrap()
            .unwrap()
            .path(),
    );
    scratch.write("half.h5", &whole[..whole.len() / 2]);
    scratch.write("half.spt", &trace.unwrap()[..100]);
    for (file, script) in [
        ("p.h5", "flock p.h5 sh -c 'echo; cat'"),
        ("half.h5", "exec 3>>half.h5; echo; cat"),
        ("half.spt", "exec 3>>half.spt; echo; cat"),
    ] {
        let mut writer = holding(&mut scratch.shell(script));
        scratch.refuses(
            &format!("inspect {file}"),
            &[file, "being written by another program"],
        );
        writer.wait().unwrap();
    }
    scratch.cli("inspect p.h5").succeeds();
    scratch.refuses("inspect half.h5", &["damaged"]);
}

#[test]
fn a_profile_with_a_flipped_bit_is_refused_or_gives_the_same_numbers() {
    let scratch = imported();
    let (whole, expected) = (
        fs::read(scratch.join("p.h5")).unwrap(),
        scratch.json("p.h5"),
    );
    let bits = whole.len() * 8;
    // A fixed stride over the file, and then one bit of each byte of its seal.
    for bit in (0..bits)
        .step_by(bits / 40 + 1)
        .chain((bits - 96..bits).step_by(8))
    {
        let mut flipped = whole.clone();
        flipped[bit / 8] ^= 1 << (bit % 8);
        scratch.write("p.h5", flipped);
        if bit < bits - 64 {
            scratch.refuses("inspect p.h5", &["p.h5"]);
        } else {
            assert_eq!(scratch.json("p.h5"), expected);
        }
    }
}

#[test]
fn a_damaged_profile_can_be_salvaged_and_never_passes_a_check() {
    let scratch = imported();
    let mut bytes = fs::read(scratch.join("p.h5")).unwrap();
    let name = bytes.windows(6).position(|it| it == b"native").unwrap();
    bytes[name] ^= 1;
    scratch.write("p.h5", bytes);
    scratch.refuses("inspect p.h5", &["checksum", "--salvage"]);
    assert_warns(
        &scratch.json("p.h5 --salvage"),
        &["any number may be wrong"],
    );
    scratch.cli("p.h5 --salvage -o saved.h5").succeeds();
    let printed = scratch.cli("check run saved.h5 --max-regression 1").fails();
    assert_has(&printed.stderr, &["salvaged"]);
}

#[test]
fn a_profile_that_another_program_has_changed_is_not_taken_for_damaged() {
    for change in [
        "pass",
        "f['metadata'].attrs['label'] = 'x'",
        "f['more'] = range(9999)",
    ] {
        let scratch = imported();
        let script = format!("import h5py\nwith h5py.File('p.h5', 'r+') as f: {change}");
        python()
            .current_dir(scratch.path())
            .args(["-c", &script])
            .succeeds();
        assert_eq!(scratch.json("p.h5")["warnings"], json!([]));
    }
}

/// Which bits fell the library depends on its version, so here it is made to fail.
#[test]
fn a_crash_or_an_endless_loop_in_the_library_is_an_error_that_names_the_file() {
    let scratch = imported();
    let sealed = fs::read(scratch.join("p.h5")).unwrap();
    scratch.write("old.h5", &sealed[..sealed.len() - 12]);
    for failure in ["*(volatile int *)0 = 0", "__builtin_abort()", "for (;;)"] {
        let shim = shim(&scratch, &format!("int H5Dread() {{ {failure}; }}"));
        let printed = scratch
            .cli("old.h5 -o new.h5")
            .env("LD_PRELOAD", shim)
            .fails();
        assert_eq!(printed.status.code(), Some(2), "{printed:?}");
        assert_has(
            &printed.stderr,
            &["old.h5: is probably a damaged HDF5 file"],
        );
        assert_eq!(drafts(&scratch), 0);
    }
}

#[test]
fn an_import_that_is_interrupted_or_killed_leaves_no_draft_for_long() {
    let scratch = cloverleaf("base");
    let source = "#include <unistd.h>\nint H5Dwrite() { char c; write(1, \"\", 1); read(0, &c, 1); _exit(9); }";
    let shim = shim(&scratch, source);
    for (signal, left) in [(15, 0), (9, 1)] {
        let mut import = holding(scratch.cli("run -o p.h5").env("LD_PRELOAD", &shim));
        let _input = import.stdin.take();
        scratch.cli("run -o other.h5").succeeds();
        assert_eq!(drafts(&scratch), 1, "the draft of a running import stays");
        scratch
            .shell(&format!("kill -{signal} {}", import.id()))
            .succeeds();
        assert_eq!(import.wait().unwrap().signal(), Some(signal));
        assert_eq!(drafts(&scratch), left);
    }

    let last_week = SystemTime::now() - Duration::from_secs(7 * 24 * 60 * 60);
    let [old, recent] =
        ["old", "recent"].map(|it| scratch.write(format!(".scope-0-far-1-{it}.tmp"), ""));
    File::open(old).unwrap().set_modified(last_week).unwrap();
    scratch.cli("run -o other.h5").succeeds();
    assert!(drafts(&scratch) == 1 && recent.exists());
}
