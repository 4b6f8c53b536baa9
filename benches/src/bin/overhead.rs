//! What recording costs a Rust program, against two raw clock reads.
//!
//! `cargo run --release -p scope-benches --bin overhead [-- billion]`

use std::hint::black_box;
use std::path::Path;
use std::sync::Barrier;
use std::time::Instant;

use scope::{Config, Region};
use scope_benches::{PAIRS, clock_floor, compare, median, memory, time_each};

const ROUNDS: usize = 31;
const MEGABYTE: f64 = 1e6;

fn main() {
    let directory = tempfile::tempdir().expect("a directory for traces");
    let prefix = directory.path().join("bench");
    match std::env::args().nth(1).as_deref() {
        Some("start") => println!("{}", time_start(&prefix)),
        Some("billion") => a_billion_calls(&prefix),
        _ => {
            bytes_per_call(&prefix);
            pairs(&prefix);
            counters(&prefix);
            starts();
        }
    }
}

#[inline(never)]
fn batch() -> f64 {
    let region = Region::new("pair");
    time_each(PAIRS, || black_box(region).enter().stop())
}

/// The same pairs, a thousand to a frame.
#[inline(never)]
fn batch_in_frames() -> f64 {
    const EACH: usize = 1000;
    let region = Region::new("pair");
    let step = || {
        let _frame = scope::frame(0);
        (0..EACH).for_each(|_| black_box(region).enter().stop());
    };
    time_each(PAIRS / EACH, step) / EACH as f64
}

/// Each of `threads` runs `work` at the same moment. Returns the slowest one's result.
fn together(threads: usize, work: fn() -> f64) -> f64 {
    let barrier = Barrier::new(threads);
    let run = || {
        barrier.wait();
        work()
    };
    std::thread::scope(|scope| {
        let threads = Vec::from_iter((0..threads).map(|_| scope.spawn(run)));
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap())
            .fold(0.0, f64::max)
    })
}

fn pairs(prefix: &Path) {
    let config = || Config::new(prefix);
    println!(
        "{:<24}{:>10}{:>10}{:>8}{:>8}",
        "a pair", "ns", "floor ns", "ratio", "target"
    );
    let summary = config().summary(true);
    for (name, config, batch, threads, target) in [
        ("one thread", config(), batch as fn() -> f64, 1, 1.15),
        ("each of two threads", config(), batch, 2, 1.15),
        ("journal", config().journal(true), batch, 1, 1.3),
        ("summary", summary.clone(), batch, 1, 1.6),
        ("summary with frames", summary, batch_in_frames, 1, 1.6),
    ] {
        // A new session and new threads each round, so every batch pays for all its memory.
        let ours = || {
            let session = config.clone().start().unwrap();
            let ns = together(threads, batch);
            assert_eq!(
                session.stats(Region::new("pair")).calls,
                (threads * PAIRS) as u64
            );
            // Saving is not what is measured, and its writes would disturb the next round.
            session.reset().unwrap();
            Region::new("pair").enter().stop();
            ns
        };
        let it = compare(ROUNDS, ours, || together(threads, clock_floor));
        println!(
            "{name:<24}{:>10.1}{:>10.1}{:>8.2}{target:>8.2}",
            it.ours, it.peer, it.ratio
        );
    }
    println!(
        "outside a session: {:.2} ns",
        median((0..ROUNDS).map(|_| batch()))
    );
}

/// Against the cheapest system call at each edge. Events that the machine lacks get no row.
fn counters(prefix: &Path) {
    const CALLS: usize = 20_000;
    let calls = || {
        let region = Region::new("pair");
        time_each(CALLS, || black_box(region).enter().stop())
    };
    let two_system_calls = || time_each(2 * CALLS, || _ = black_box(std::process::id())) * 2.0;
    println!(
        "{:<42}{:>10}{:>16}{:>8}",
        "a pair with counters", "ns", "two getpid ns", "ratio"
    );
    for (events, regions) in [
        ("cpu-time", ""),
        ("page-faults", ""),
        ("cpu-time,page-faults", ""),
        ("task-clock,page-faults:u", ""),
        ("cycles,instructions", ""),
        ("cpu-time", "another"),
    ] {
        let config = Config::new(prefix).counters(events.split(','));
        let session = config
            .counter_regions(regions.split_terminator(','))
            .start()
            .unwrap();
        let it = compare(ROUNDS, calls, two_system_calls);
        session.finish().unwrap();
        let extras = std::fs::File::open(format!("{}_rank00000.spx", prefix.display())).unwrap();
        if scope_trace::spx::read(&extras)
            .unwrap()
            .extras
            .metadata
            .contains_key(scope_trace::counter::MISSING)
        {
            continue;
        }
        let name = format!(
            "{events}{}",
            if regions.is_empty() {
                ""
            } else {
                ", in a region not chosen"
            }
        );
        println!(
            "{name:<42}{:>10.1}{:>16.1}{:>8.2}",
            it.ours, it.peer, it.ratio
        );
    }
}

fn bytes_per_call(prefix: &Path) {
    const BATCHES: usize = 20;
    let session = scope::init(prefix).unwrap();
    let before = memory("VmHWM");
    (0..BATCHES).for_each(|_| _ = batch());
    let recorded = memory("VmHWM");
    let start = Instant::now();
    session.finish().unwrap();
    let calls = (BATCHES * PAIRS) as f64;
    println!(
        "{calls} calls: {:.2} bytes each; saving took {:.1} ns each and {:.1} MB more",
        (recorded - before) / calls,
        start.elapsed().as_nanos() as f64 / calls,
        (memory("VmHWM") - recorded) / MEGABYTE,
    );
}

/// Milliseconds from calibration to the end of the first call, in a process that has had no session.
fn time_start(prefix: &Path) -> f64 {
    black_box(quanta::Clock::new());
    let start = Instant::now();
    let _session = scope::init(prefix).unwrap();
    Region::new("first").enter().stop();
    start.elapsed().as_secs_f64() * 1e3
}

fn starts() {
    let fresh_process = |_| {
        let mut child = std::process::Command::new(std::env::current_exe().unwrap());
        let printed = child.arg("start").output().unwrap().stdout;
        String::from_utf8(printed).unwrap().trim().parse().unwrap()
    };
    let ms = median((0..ROUNDS).map(fresh_process));
    println!("starting a session adds {ms:.2} ms to calibration (target 1)");
}

/// Needs 32 GB in the temporary directory.
fn a_billion_calls(prefix: &Path) {
    let session = Config::new(prefix).journal(true).start().unwrap();
    let it = compare(1000, batch, clock_floor);
    let start = Instant::now();
    session.finish().unwrap();
    assert_eq!(session.stats(Region::new("pair")).calls, 1_000_000_000);
    println!(
        "a billion calls in a journal: {:.2}x the floor, {:.0} s to finish, {:.1} MB resident at most",
        it.ratio,
        start.elapsed().as_secs_f64(),
        memory("VmHWM") / MEGABYTE,
    );
}
