//! What recording costs a Rust program, against two raw clock reads.
//!
//! `cargo run --release -p scope-benches --bin overhead [-- PART]`, where a part is `pairs`,
//! `saving`, `counters`, `starts` or `billion`. With none, all but the last run.

use std::fs::{self, File};
use std::hint::black_box;
use std::io::Write;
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
        Some("saving") => saving(&prefix),
        Some("pairs") => pairs(&prefix),
        Some("counters") => counters(&prefix),
        Some("starts") => starts(),
        Some(other) => panic!("there is no part {other:?}"),
        None => {
            saving(&prefix);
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
fn in_frames() -> f64 {
    const EACH: usize = 1000;
    let region = Region::new("pair");
    let step = || {
        let _frame = scope::frame(0);
        (0..EACH).for_each(|_| black_box(region).enter().stop());
    };
    time_each(PAIRS / EACH, step) / EACH as f64
}

/// As many calls, of which no two in a row are alike: each of the first kind holds two others.
#[inline(never)]
fn nested_batch() -> f64 {
    let [outer, first, second] = ["outer", "pair", "second"].map(Region::new);
    let three = || {
        let _outer = black_box(outer).enter();
        black_box(first).enter().stop();
        black_box(second).enter().stop();
    };
    (0..PAIRS % 3).for_each(|_| first.enter().stop());
    time_each(PAIRS / 3, three) / 3.0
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
        ("one thread", config(), batch as fn() -> f64, 1, "1.05"),
        ("each of two threads", config(), batch, 2, "1.05"),
        ("journal", config().journal(true), batch, 1, "1.20"),
        ("summary", summary.clone(), batch, 1, "1.35"),
        ("summary with frames", summary.clone(), in_frames, 1, "1.50"),
        ("nested", config(), nested_batch, 1, ""),
        ("nested, summary", summary, nested_batch, 1, ""),
    ] {
        // A new session and new threads each round, so every batch pays for all its memory.
        let ours = || {
            let session = config.clone().start().unwrap();
            let ns = together(threads, batch);
            let calls = ["outer", "pair", "second"].map(|it| session.stats(Region::new(it)).calls);
            assert_eq!(calls.iter().sum::<u64>(), (threads * PAIRS) as u64);
            // Saving is not what is measured, and its writes would disturb the next round.
            session.reset().unwrap();
            Region::new("pair").enter().stop();
            ns
        };
        let it = compare(ROUNDS, ours, || together(threads, clock_floor));
        println!(
            "{name:<24}{:>10.1}{:>10.1}{:>8.2}{target:>8}",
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
        let extras = File::open(format!("{}_rank00000.spx", prefix.display())).unwrap();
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

/// Finishing a session, against writing as many bytes from one buffer and syncing them.
fn saving(prefix: &Path) {
    const BATCHES: usize = 20;
    const CALLS: f64 = (BATCHES * PAIRS) as f64;
    let trace = format!("{}_rank00000.spt", prefix.display());
    let ns_each = |start: Instant| start.elapsed().as_nanos() as f64 / CALLS;
    let mut is_first = true;
    let mut ours = |batch: fn() -> f64| {
        let session = scope::init(prefix).unwrap();
        let before = memory("VmHWM");
        (0..BATCHES).for_each(|_| _ = batch());
        let (recorded, start) = (memory("VmHWM"), Instant::now());
        session.finish().unwrap();
        let ns = ns_each(start);
        if std::mem::take(&mut is_first) {
            println!(
                "{CALLS} calls take {:.2} bytes each, and saving them {:.1} MB more",
                (recorded - before) / CALLS,
                (memory("VmHWM") - recorded) / MEGABYTE,
            );
        }
        assert!(fs::metadata(&trace).unwrap().len() as f64 > 16.0 * CALLS);
        fs::remove_file(&trace).unwrap();
        ns
    };
    let plain = || {
        let (buffer, start) = (vec![1_u8; PAIRS], Instant::now());
        let mut file = File::create(&trace).unwrap();
        (0..16 * BATCHES).for_each(|_| file.write_all(&buffer).unwrap());
        file.sync_data().unwrap();
        let ns = ns_each(start);
        fs::remove_file(&trace).unwrap();
        ns
    };
    for (name, batch) in [
        ("a call", batch as fn() -> f64),
        ("a nested call", nested_batch),
    ] {
        let it = compare(7, || ours(batch), plain);
        println!(
            "saving {name}: {:.1} ns, {:.2}x a plain write and sync of {:.1} ns (target 1.5)",
            it.ours, it.ratio, it.peer
        );
    }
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
