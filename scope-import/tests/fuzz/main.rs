//! Damaged input gets a result or an error: never a crash, a hang or a huge allocation.
//!
//! Checksums are put right after the damage, or nothing behind them would be tested. The settings
//! and the Fortran scanner have such tests in their own crates.

mod journal;
mod profile;
#[allow(dead_code)]
#[path = "../exports/runs.rs"]
mod runs;
#[allow(dead_code)]
#[path = "../import/support.rs"]
mod support;
mod traces;

use scope_tests::{Dice, Scratch};

use crate::support::Cli;

const READERS: [&str; 17] = [
    "inspect",
    "inspect --json",
    "inspect --flat --salvage",
    "inspect --frames",
    "-o out",
    "--salvage -o out",
    "report -o out",
    "export chrome",
    "export speedscope",
    "export flamegraph",
    "export timeline",
    "export csv",
    "export json --calls",
    "export parquet -o out",
    "export frames-json -o out",
    "export frames-hdf5 --frame-region step -o out",
    "diff run",
];

/// Gives the `run` in `scratch` to any command that reads one.
fn read(scratch: &Scratch, dice: &mut Dice) {
    survive(scratch, &format!("{} run", dice.pick(&READERS)));
}

fn survive(scratch: &Scratch, arguments: &str) {
    let limits = "ulimit -v 2000000 -f 100000 -t 20; export RAYON_NUM_THREADS=2";
    let ended = scratch
        .shell(&format!("{limits}; exec \"$0\" {arguments}"))
        .output()
        .unwrap();
    let stderr = String::from_utf8_lossy(&ended.stderr);
    let is_explained = stderr.lines().any(|line| line.starts_with("error: "));
    let is_orderly = ended.status.code() == Some(if is_explained { 2 } else { 0 });
    assert!(
        is_orderly,
        "`{arguments}` ended with {}: {}",
        ended.status,
        stderr.trim()
    );
    let mut printed = ended.stdout.iter().chain(&ended.stderr);
    assert!(
        !printed.any(|byte| b"\0\x1b".contains(byte)),
        "`{arguments}` printed a control character"
    );
}
