//! What a frame costs, and how fast a million of them are exported.
//!
//! The export needs `scope-import` beside this program: `cargo build --release -p scope-import`.

use std::error::Error;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, thread};

use scope::{Config, FrameOptions, Region};
use scope_benches::{Comparison, PAIRS, clock_floor, compare, time_each};

const FRAMES: usize = 1_000_000;
const ROUNDS: usize = 9;
const REGIONS: [&str; 4] = ["fft", "gradient", "gradient/evolve", "communication"];

fn main() -> Result<(), Box<dyn Error>> {
    let directory = tempfile::tempdir()?;
    recording(&directory.path().join("cost"));
    exporting(directory.path())
}

/// Measures in a session of its own, so that page faults count.
fn in_session(prefix: &Path, memory_samples: bool, measure: impl FnOnce() -> f64) -> f64 {
    let profiling = FrameOptions::new().memory_samples(memory_samples);
    let config = Config::new(prefix).profiling(profiling);
    let session = config.start().expect("a session starts");
    let ns = measure();
    session.reset().expect("the session is active");
    // A session with nothing in it would print a warning.
    scope::frame(0).end();
    ns
}

fn recording(prefix: &Path) {
    let print = |what: &str, peer: &str, Comparison { ours, ratio, .. }| {
        println!("{what:<32}{ours:>8.1} ns{ratio:>8.2}x {peer}");
    };
    let region = Region::new("region");
    let against_clock = |what, count, memory_samples, frame: &dyn Fn()| {
        let ours = || in_session(prefix, memory_samples, || time_each(count, frame));
        print(what, "two clock reads", compare(ROUNDS, ours, clock_floor));
    };
    // A thread that records no calls has no anchor for its ticks, and asks the system's clock.
    against_clock("frame, empty", FRAMES, false, &|| scope::frame(1).end());
    against_clock("frame and a region", FRAMES, false, &|| {
        let _frame = scope::frame(1);
        region.enter().stop();
    });
    against_clock("frame, a region and a scalar", FRAMES, false, &|| {
        let frame = scope::frame(1);
        region.enter().stop();
        frame.set("residual", 0.5);
    });
    against_clock("frame with a memory sample", FRAMES / 100, true, &|| {
        scope::frame(1).end();
    });

    let pairs = || time_each(PAIRS, || region.enter().stop());
    let framed = || {
        let _frame = scope::frame(0);
        pairs()
    };
    let inside = || in_session(prefix, false, framed);
    let outside = || in_session(prefix, false, pairs);
    let comparison = compare(ROUNDS, inside, outside);
    print("region in a frame", "one outside", comparison);
}

fn exporting(directory: &Path) -> Result<(), Box<dyn Error>> {
    let traces = directory.join("traces");
    let session = scope::init(traces.join("run"))?;
    let regions = REGIONS.map(Region::new);
    for step in 0..FRAMES {
        let frame = scope::frame(step);
        regions.iter().for_each(|region| region.enter().stop());
        frame.set("residual", 1.0 / (step + 1) as f64);
    }
    session.finish()?;

    println!("\n{FRAMES} frames of {} regions:", REGIONS.len());
    let import = env::current_exe()?.with_file_name("scope-import");
    for format in ["frames-json", "frames-hdf5"] {
        let output = directory.join(format);
        let mut export = Command::new(&import);
        export.args(["export", format]).arg(&traces);
        let (seconds, peak) = run(export.arg("-o").arg(&output))?;
        let bytes = fs::metadata(&output)?.len();
        fs::remove_file(&output)?;
        println!(
            "{format:<12}{:>5} MB{seconds:>7.2} s{:>7.1}x a plain write, peak memory {} MB",
            bytes / 1_000_000,
            seconds / plain_write(&output, bytes)?,
            peak / 1_000_000,
        );
    }
    Ok(())
}

/// The seconds that `command` takes, and the most memory that it has resident.
fn run(command: &mut Command) -> Result<(f64, u64), Box<dyn Error>> {
    let start = Instant::now();
    let mut child = command.spawn().map_err(|e| format!("{command:?}: {e}"))?;
    let high_water_mark = |pid| -> Option<u64> {
        let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
        let (_, rest) = status.split_once("VmHWM:")?;
        rest.split_whitespace().next()?.parse().ok()
    };
    let mut kilobytes = 0;
    while child.try_wait()?.is_none() {
        kilobytes = high_water_mark(child.id()).unwrap_or(kilobytes);
        thread::sleep(Duration::from_millis(5));
    }
    if !child.wait()?.success() {
        return Err(format!("{command:?} failed").into());
    }
    Ok((start.elapsed().as_secs_f64(), 1024 * kilobytes))
}

/// The seconds that it takes to put as many bytes on the same disk.
fn plain_write(path: &Path, bytes: u64) -> std::io::Result<f64> {
    let block = vec![b' '; 1 << 18];
    let start = Instant::now();
    let mut file = File::create(path)?;
    (0..bytes.div_ceil(block.len() as u64)).try_for_each(|_| file.write_all(&block))?;
    file.sync_data()?;
    let seconds = start.elapsed().as_secs_f64();
    fs::remove_file(path).map(|()| seconds)
}
