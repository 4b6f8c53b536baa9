//! What the benchmarks share. Each compares with a peer in the same run, round by round, because
//! on a busy machine only such ratios repeat.

pub mod sampled;

use std::hint::black_box;
use std::process::{Command, Stdio};
use std::time::Instant;

/// The pairs in one batch.
pub const PAIRS: usize = 1_000_000;

/// Nanoseconds per repetition of `work`.
#[inline(always)]
pub fn time_each(repetitions: usize, mut work: impl FnMut()) -> f64 {
    let start = Instant::now();
    for _ in 0..repetitions {
        work();
    }
    start.elapsed().as_nanos() as f64 / repetitions as f64
}

/// Nanoseconds for two raw clock reads, over one batch: the least that timing a call can cost.
pub fn clock_floor() -> f64 {
    let clock = quanta::Clock::new();
    time_each(PAIRS, || {
        black_box(clock.raw());
        black_box(clock.raw());
    })
}

/// The middle value.
pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The smallest value. A neighbour on the same physical core slows our instructions, but not the
/// clock's, so taking turns does not cancel it. The fastest round is the one that had none.
pub fn least(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(f64::INFINITY, f64::min)
}

/// The medians of rounds in which we and a peer took turns.
#[derive(Clone, Copy, Debug)]
pub struct Comparison {
    /// Our figure.
    pub ours: f64,
    /// The peer's.
    pub peer: f64,
    /// The median of each round's ratio of ours to the peer's.
    pub ratio: f64,
}

/// Runs `ours` and `peer` in turn, `rounds` times.
pub fn compare(
    rounds: usize,
    mut ours: impl FnMut() -> f64,
    mut peer: impl FnMut() -> f64,
) -> Comparison {
    let rounds = Vec::from_iter((0..rounds).map(|_| (ours(), peer())));
    Comparison {
        ours: median(rounds.iter().map(|round| round.0)),
        peer: median(rounds.iter().map(|round| round.1)),
        ratio: median(rounds.iter().map(|round| round.0 / round.1)),
    }
}

/// A field of `/proc/self/status`, such as `VmRSS` or `VmHWM`, in bytes.
pub fn memory(field: &str) -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").expect("memory is read from /proc");
    let line = status
        .lines()
        .find_map(|line| line.strip_prefix(field)?.strip_prefix(':'));
    let kilobytes = line.and_then(|line| line.trim().strip_suffix(" kB")?.parse::<f64>().ok());
    1024.0 * kilobytes.expect("the field is a size")
}

/// What `command` prints. It must succeed.
pub fn output(command: &mut Command) -> String {
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", output.status);
    String::from_utf8_lossy(&output.stdout).into_owned()
}
