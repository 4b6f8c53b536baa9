//! What sampling costs, beside `perf record --call-graph dwarf`.
//!
//! The program runs itself as the subject, which does a fixed sum of work 20 calls deep and prints
//! how long that took. The subject has one core, so the sampler's own thread counts against it.
//! perf's own process has another.

use std::hint::black_box;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};

use scope_benches::median;
use scope_trace::spx;

const ROUNDS: usize = 11;
const STEPS: u64 = 1_000_000_000;
/// High enough for the cost of a sample to stand out from the noise.
const HIGH_RATE: &str = "5000";

#[inline(never)]
fn descend(depth: u32) -> u64 {
    if depth > 0 {
        return black_box(descend(depth - 1));
    }
    (0..black_box(STEPS)).fold(1, |state: u64, step| {
        (state ^ step).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    })
}

fn subject(directory: &Path) {
    let session = scope::init(directory.join("run")).expect("a session");
    let start = Instant::now();
    black_box(descend(black_box(20)));
    println!("{}", start.elapsed().as_secs_f64());
    session.finish().expect("a trace");
}

/// One run of the subject.
struct Outcome {
    seconds: f64,
    samples: f64,
    bytes: f64,
}

fn seconds(wrapper: &[&str], settings: &[(&str, &str)], directory: &Path) -> f64 {
    let mut command = Command::new("env");
    command.args(wrapper).args(["taskset", "--cpu-list", "0"]);
    command
        .arg(env::current_exe().expect("our own path"))
        .arg(directory);
    let output = command
        .envs(settings.iter().copied())
        .current_dir(directory)
        .stderr(Stdio::null())
        .output();
    let printed = String::from_utf8_lossy(&output.expect("env runs").stdout).into_owned();
    printed
        .trim()
        .parse()
        .unwrap_or_else(|_| panic!("{command:?} failed; are perf and taskset installed?"))
}

fn ours(setting: (&str, &str), directory: &Path) -> Outcome {
    let seconds = seconds(&[], &[setting], directory);
    let file = fs::File::open(directory.join("run_rank00000.spx")).expect("a trace");
    let extras = spx::read(&file).expect("a sound trace").extras;
    assert_eq!(extras.sampling.expect("samples").lost, 0);
    Outcome {
        seconds,
        samples: extras.totals.samples[0].count as f64,
        bytes: file.metadata().expect("a file").len() as f64,
    }
}

fn perf(rate: &str, directory: &Path) -> Outcome {
    let record = [
        "perf",
        "record",
        "--no-buildid",
        "--output=perf.data",
        "--call-graph=dwarf",
        "--event=task-clock:u",
        "--mmap-pages=16M",
        "--freq",
        rate,
        "--",
    ];
    let seconds = seconds(&record, &[], directory);
    let mut list = Command::new("perf");
    list.args([
        "script",
        "--input=perf.data",
        "--fields=tid",
        "--hide-call-graph",
    ])
    .current_dir(directory);
    let samples = String::from_utf8_lossy(&list.output().expect("perf runs").stdout)
        .lines()
        .count();
    let data = directory.join("perf.data");
    let bytes = fs::metadata(&data).expect("perf's file").len();
    fs::remove_file(data).expect("perf's file");
    Outcome {
        seconds,
        samples: samples as f64,
        bytes: bytes as f64,
    }
}

fn main() {
    if let Some(directory) = env::args_os().nth(1) {
        return subject(Path::new(&directory));
    }
    let directory = tempfile::tempdir().expect("a directory");
    let directory = directory.path();
    let rounds = Vec::from_iter((0..ROUNDS).map(|_| {
        let usual = ours(("SCOPE_SAMPLE", "1"), directory);
        let usual_rate = format!("{:.0}", usual.samples / usual.seconds);
        let plain = seconds(&[], &[], directory);
        (
            plain,
            [
                usual,
                ours(("SCOPE_SAMPLE_RATE", HIGH_RATE), directory),
                perf(HIGH_RATE, directory),
                perf(&usual_rate, directory),
            ],
        )
    }));
    let middle = |figure: &dyn Fn(f64, &[Outcome; 4]) -> f64| {
        median(rounds.iter().map(|(plain, runs)| figure(*plain, runs)))
    };
    let micros = |plain: f64, run: &Outcome| 1e6 * (run.seconds - plain) / run.samples;

    println!(
        "medians of {ROUNDS} rounds; the work alone takes {:.2} s",
        middle(&|plain, _| plain)
    );
    let [slowdown, perfs] =
        [0, 3].map(|index| middle(&|plain, runs| 100.0 * (runs[index].seconds / plain - 1.0)));
    println!(
        "the default rate: {slowdown:+.2}% of run time (target: 1%); perf at that rate: {perfs:+.2}%"
    );
    for (name, index) in [("scope", 1), ("perf", 2)] {
        let (cost, bytes) = (
            middle(&|plain, runs| micros(plain, &runs[index])),
            middle(&|_, runs| runs[index].bytes / runs[index].samples),
        );
        println!("{name}, at {HIGH_RATE} a second: {cost:.1} us and {bytes:.1} bytes a sample");
    }
    let ratio = middle(&|plain, runs| micros(plain, &runs[1]) / micros(plain, &runs[2]));
    println!("a sample costs {ratio:.2}x one of perf's (target: 1.35x, and 32 bytes)");
}
