//! The cost of one region in scope and in other Rust profilers, measured in the same run.
//!
//! `cargo run --release --manifest-path benches/peers/Cargo.toml`

mod contenders;

use std::env;
use std::process::{Command, ExitCode, Stdio};

use contenders::{Batch, PAIRS};

/// Each round runs every contender once, so a noisy moment costs them all alike.
const ROUNDS: usize = 9;

const CONTENDERS: [(&str, Batch); 9] = [
    ("two raw clock reads", contenders::clock),
    ("scope, #[profile]", contenders::scope_attribute),
    ("scope, region!", contenders::scope_region),
    ("scope, no session", contenders::scope_idle),
    ("tracy-client", contenders::tracy),
    ("fastrace", contenders::fastrace),
    ("puffin", contenders::puffin),
    ("tracing, empty layer", contenders::empty_layer),
    ("tracing, scope::layer()", contenders::scope_layer),
];

/// Nanoseconds a pair. Each batch gets a process, so that it has a fresh heap, the global
/// `tracing` subscriber, and no other profiler's threads beside it.
fn measure(name: &str) -> f64 {
    let mut batch = Command::new(env::current_exe().expect("the path of this program"));
    let output = batch
        .arg(name)
        .stderr(Stdio::inherit())
        .output()
        .expect("a child process");
    assert!(output.status.success(), "the batch of `{name}` failed");
    String::from_utf8_lossy(&output.stdout)
        .trim()
        .parse()
        .expect("a number")
}

fn main() -> ExitCode {
    if let Some(name) = env::args().nth(1) {
        let Some((_, batch)) = CONTENDERS.iter().find(|(known, _)| *known == name) else {
            eprintln!("`{name}` is not a row of the table; run without arguments for all of them");
            return ExitCode::from(2);
        };
        println!("{}", batch().as_secs_f64() * 1e9 / PAIRS as f64);
        return ExitCode::SUCCESS;
    }

    let mut fastest = CONTENDERS.map(|_| f64::INFINITY);
    for _ in 0..ROUNDS {
        for ((name, _), fastest) in CONTENDERS.iter().zip(&mut fastest) {
            *fastest = fastest.min(measure(name));
        }
    }
    let [
        clock,
        attribute,
        region,
        _,
        tracy,
        fastrace,
        puffin,
        empty_layer,
        scope_layer,
    ] = fastest;

    println!(
        "Fastest of {ROUNDS} batches of {PAIRS} enter/exit pairs: CPU time, page faults included\n"
    );
    println!("{:24} {:>8} {:>8}", "", "ns/pair", "x clock");
    for ((name, _), ns) in CONTENDERS.iter().zip(fastest) {
        println!("{name:24} {ns:8.1} {:8.2}", ns / clock);
    }

    let lead = tracy.min(fastrace).min(puffin) / attribute.max(region);
    let layer = scope_layer / empty_layer;
    println!("\nfastest peer / scope:         {lead:.2} (target: at least 2)");
    println!("scope::layer() / empty layer: {layer:.2} (target: at most 1.5)");
    if lead >= 2.0 && layer <= 1.5 {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}
