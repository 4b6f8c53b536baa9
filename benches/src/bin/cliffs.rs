//! Whether ten times the steps cost about ten times as much, for what a program may do in each.
//!
//! `cargo run --release -p scope-benches --bin cliffs [-- WORD [STEPS]]` runs the cases that have
//! the word in their name, with so many steps and with ten times as many.

use std::hint::black_box;
use std::path::Path;
use std::time::Instant;

use scope::{Config, Region, Session, TableOptions};

type Step = fn(&Session);

fn calls() {
    let region = Region::new("work");
    (0..100).for_each(|_| black_box(region).enter().stop());
}

fn short_thread() {
    std::thread::spawn(calls).join().unwrap();
}

fn in_frame(work: fn()) {
    let _frame = scope::frame(0);
    work();
}

fn ask(session: &Session) {
    assert!(session.stats(Region::new("work")).calls > 0);
}

fn table(session: &Session) {
    let table = session.timer_table(&TableOptions::default()).unwrap();
    assert!(table.contains("work"));
}

const CASES: [(&str, Step); 6] = [
    ("a thread", |_| short_thread()),
    ("a thread, stats", |session| {
        short_thread();
        ask(session);
    }),
    ("a thread, reset", |session| {
        short_thread();
        session.reset().unwrap();
        calls();
    }),
    ("a thread, table", |session| {
        short_thread();
        table(session);
    }),
    ("a frame, table", |session| {
        in_frame(calls);
        table(session);
    }),
    ("a frame, a thread, table", |session| {
        in_frame(short_thread);
        table(session);
    }),
];

/// The seconds for a whole session, with its finish.
fn run(config: &Config, step: Step, steps: usize) -> f64 {
    let start = Instant::now();
    let session = config.clone().start().unwrap();
    let whole = Region::new("whole").enter();
    (0..steps).for_each(|_| step(&session));
    whole.stop();
    session.finish().unwrap();
    start.elapsed().as_secs_f64()
}

fn storages(prefix: &Path) -> [(&'static str, Config); 3] {
    let config = || Config::new(prefix);
    [
        ("memory", config()),
        ("summary", config().summary(true)),
        ("journal", config().journal(true)),
    ]
}

fn main() {
    let directory = tempfile::tempdir().expect("a directory for traces");
    let word = std::env::args().nth(1).unwrap_or_default();
    let steps = std::env::args()
        .nth(2)
        .map_or(2_000, |it| it.parse().expect("a number of steps"));
    println!(
        "{:<36}{:>14}{:>14}{:>8}",
        "each step has",
        format!("{steps} steps"),
        format!("{} steps", 10 * steps),
        "ratio"
    );
    for (case, step) in CASES {
        for (storage, config) in storages(&directory.path().join("bench")) {
            let name = format!("{case}: {storage}");
            if name.contains(&word) {
                let [few, many] = [steps, 10 * steps].map(|steps| run(&config, step, steps));
                let ratio = many / few;
                println!("{name:<36}{few:>12.2} s{many:>12.2} s{ratio:>8.1}");
            }
        }
    }
}
