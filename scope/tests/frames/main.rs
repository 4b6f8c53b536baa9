//! Frames in real processes: what finishing writes and prints, and what `scope-import` makes of them.

mod export;
mod gather;
mod import;
mod record;
#[cfg(target_os = "linux")]
mod shortages;

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs, process, thread};

use scope::{Config, FrameOptions, Session};
use scope_tests::{Run, Scratch, python};
use serde_json::Value;

/// A command that runs `program` in `scratch`.
///
/// A process has one session and one environment, so the calling test is started again in a
/// process of its own. There, this call runs `program` and exits.
fn program(scratch: &Scratch, program: impl FnOnce()) -> Command {
    const MARK: &str = "SCOPE_TEST_PROGRAM";
    if env::var_os(MARK).is_some() {
        fs::remove_dir(scratch.path()).unwrap();
        program();
        process::exit(0);
    }
    let test = thread::current().name().unwrap().to_owned();
    let mut command = scratch.command(env::current_exe().unwrap());
    command.args([&test, "--exact", "--nocapture", "--include-ignored"]);
    command
        .env(MARK, "1")
        .env_remove("OPENPFC_PROFILING_RUN_ID");
    command
}

/// The settings that write `steps.json`.
fn exporting() -> FrameOptions {
    FrameOptions::new().enabled(true).output("steps")
}

fn start(profiling: FrameOptions) -> Session {
    let config = Config::new("traces/run").profiling(profiling);
    config.start().unwrap()
}

/// A call of `name` that lasts at least 100 us.
fn work(name: &str) {
    let _call = scope::Region::new(name).enter();
    let start = Instant::now();
    while start.elapsed() < Duration::from_micros(100) {}
}

fn read_json(path: impl AsRef<Path>) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// The runs of an HDF5 export by group name, as h5py reads them and in the form of the JSON export.
fn read_hdf5(path: impl AsRef<Path>) -> Value {
    let reader = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/frames/read_hdf5.py");
    python().arg(reader).arg(path.as_ref()).succeeds().json()
}

/// The number at `pointer` in each frame of the rank at `index`.
fn column(export: &Value, index: usize, pointer: &str) -> Vec<f64> {
    let frames = export["ranks"][index]["frames"].as_array().unwrap();
    let number = |frame: &Value| frame.pointer(pointer).expect(pointer).as_f64().unwrap();
    frames.iter().map(number).collect()
}

fn scalar(export: &Value, name: &str) -> Vec<f64> {
    let names = export["frame_metric_names"].as_array().unwrap();
    let index = names.iter().position(|other| other == name).expect(name);
    column(export, 0, &format!("/scalars/{index}"))
}

/// Checks every region in `inspect --json` against the export's sum over frames and ranks.
#[track_caller]
fn assert_adds_up(export: &Value, inspected: &Value, is_in_frames: impl Fn(&str) -> bool) {
    let ranks = export["ranks"].as_array().unwrap().len();
    let regions = inspected["regions"].as_array().unwrap();
    let mut checked = 0;
    for region in regions {
        let name = region["name"].as_str().unwrap();
        if !is_in_frames(name) {
            continue;
        }
        for (ours, theirs) in [("inclusive", "inclusive_ns"), ("exclusive", "exclusive_ns")] {
            let pointer = format!("/regions/{name}/{ours}");
            let seconds = (0..ranks).flat_map(|rank| column(export, rank, &pointer));
            let ns: i64 = seconds.map(|time| (time * 1e9).round() as i64).sum();
            assert_eq!(ns, region[theirs], "{name} {ours}");
        }
        checked += 1;
    }
    assert!(checked > 0);
}
