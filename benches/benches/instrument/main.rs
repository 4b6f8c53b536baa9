//! The cost of instrumenting, beside the plain build, two raw clock reads and uftrace.
//!
//! Every run is a first one, with no list of exclusions. It needs gfortran and uftrace on x86-64.

use std::fs;
use std::process::Command;

use scope_benches::{PAIRS, clock_floor, median};
use scope_tests::{Run, SYSTEM_LIBRARIES, Scratch, cargo, instrument_flags, target_dir};

const ROUNDS: usize = 11;
/// The turns of a loop whose calls are throttled or inlined. uftrace would write gigabytes.
const MANY: usize = 100 * PAIRS;

struct Program(Scratch);

impl Program {
    fn build(flags: &[&str]) -> Self {
        let directory = Scratch::new();
        directory.write("loops.f90", include_str!("loops.f90"));
        directory.write("kernel.f90", include_str!("kernel.f90"));
        let mut compile = directory.command("gfortran");
        compile
            .args(["-O2", "-o", "loops", "loops.f90", "kernel.f90"])
            .args(flags);
        compile.arg(target_dir().join("release/libscope_fortran.a"));
        compile.args(SYSTEM_LIBRARIES).succeeds();
        Self(directory)
    }

    /// The nanoseconds of one turn.
    fn time(&self, which: &str, turns: usize, settings: &[(&str, &str)]) -> f64 {
        let mut run = self.0.command(self.0.join("loops"));
        turn_ns(run.envs(settings.iter().copied()), which, turns)
    }

    fn time_under_uftrace(&self, which: &str, turns: usize) -> f64 {
        let mut run = self.0.command("uftrace");
        turn_ns(
            run.args(["record", "--no-libcall", "./loops"]),
            which,
            turns,
        )
    }

    fn trace_megabytes(&self) -> f64 {
        let length = |name| fs::metadata(self.0.join(name)).expect("a trace").len();
        (length("profile_rank00000.spt") + length("profile_rank00000.spx")) as f64 / 1e6
    }
}

fn turn_ns(run: &mut Command, which: &str, turns: usize) -> f64 {
    let printed = run.args([which, &turns.to_string()]).succeeds().stdout;
    let first = printed.split_whitespace().next();
    first
        .and_then(|it| it.parse().ok())
        .expect("the program prints a number")
}

fn main() {
    cargo()
        .args(["build", "--release", "--package=scope-fortran"])
        .succeeds();
    let (plain, profiled) = (Program::build(&[]), Program::build(&["-pg"]));
    println!("Medians of {ROUNDS} rounds, page faults included");
    for (title, flags) in [
        ("Hooks after inlining", instrument_flags()),
        ("-finstrument-functions", vec!["-finstrument-functions"]),
    ] {
        println!("\n{title}");
        measure(&Program::build(&flags), &plain, &profiled);
    }
    println!(
        "\nTargets after inlining: a timed call 1.6x the clock reads and 3x less than uftrace's; \
         inlined 1.1x;\nthrottled 2x, aiming for 1.3x, with under 10 MB; no session 2 ns"
    );
}

fn measure(ours: &Program, plain: &Program, profiled: &Program) {
    const START: (&str, &str) = ("SCOPE_START", "1");
    let rounds = Vec::from_iter((0..ROUNDS).map(|_| {
        let base = plain.time("apart", MANY / 10, &[]);
        let timed = ours.time("apart", PAIRS, &[START, ("SCOPE_INSTRUMENT_THROTTLE", "0")]) - base;
        let (floor, peer) = (
            clock_floor(),
            profiled.time_under_uftrace("apart", PAIRS) - base,
        );
        let idle = ours.time("apart", MANY / 10, &[]) - base;
        [timed, timed / floor, peer, peer / timed, idle]
    }));
    let [timed, of_floor, peer, of_peer, idle] = medians(&rounds);
    println!(
        "  a timed call    {timed:6.1} ns, {of_floor:.2}x two clock reads, {of_peer:.1}x less than uftrace's {peer:.0} ns"
    );
    println!("  with no session {idle:6.1} ns more");
    for (label, which) in [("inlined loop", "inlined"), ("throttled call", "apart")] {
        let rounds = Vec::from_iter((0..ROUNDS).map(|_| {
            let base = plain.time(which, MANY, &[]);
            [base, ours.time(which, MANY, &[START]) / base]
        }));
        let ([base, ratio], size) = (medians(&rounds), ours.trace_megabytes());
        println!(
            "  {label:16}{ratio:6.2}x the plain build's {base:.1} ns, with a trace of {size:.1} MB"
        );
    }
}

fn medians<const N: usize>(rounds: &[[f64; N]]) -> [f64; N] {
    std::array::from_fn(|column| median(rounds.iter().map(|round| round[column])))
}
