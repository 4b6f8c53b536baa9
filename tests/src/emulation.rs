//! Tests that `scripts/test-aarch64` has compiled for another processor, and runs in QEMU.
//!
//! The programs that they build are for that processor too, and the kernel cannot start those
//! itself. Everything else, the `scope` command included, is the machine's own.

use std::env::{self, consts::ARCH};
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::Read;
use std::path::Path;

/// Whether this test runs in QEMU.
pub fn is_emulated() -> bool {
    env::var_os("SCOPE_TEST_EMULATED").is_some()
}

/// The words that start `program`, for another program to run, such as `timeout`.
pub fn launch(program: impl AsRef<OsStr>) -> Vec<OsString> {
    let program = program.as_ref();
    if !is_emulated() {
        return vec![program.into()];
    }
    let cross = |tool| vec![format!("{ARCH}-linux-gnu-{tool}").into()];
    match program.to_str() {
        Some("rustc") => vec![
            env::var_os("RUSTC").expect("the script names the compiler"),
            format!("--target={}", triple()).into(),
            format!("-Clinker={ARCH}-linux-gnu-gcc").into(),
        ],
        Some("cc") => cross("gcc"),
        Some("c++") => cross("g++"),
        Some(tool @ ("ar" | "g++" | "gcc" | "gcov" | "gfortran" | "nm" | "objcopy")) => cross(tool),
        _ if is_for_our_processor(program.as_ref()) => {
            vec![format!("qemu-{ARCH}").into(), program.into()]
        }
        _ => vec![program.into()],
    }
}

/// Rust's name for the emulated system.
pub(crate) fn triple() -> String {
    format!("{ARCH}-unknown-linux-gnu")
}

fn is_for_our_processor(program: &Path) -> bool {
    // An ELF file names its processor in bytes 18 and 19.
    let processor = |file: &Path| {
        let mut header = [0; 20];
        File::open(file).ok()?.read_exact(&mut header).ok()?;
        header
            .starts_with(b"\x7fELF")
            .then_some([header[18], header[19]])
    };
    processor(program) == processor(&env::current_exe().expect("the test's own file"))
}
