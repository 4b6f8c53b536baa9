//! What the MPI wrappers add to a call, in each binding, against the same program without them.
//!
//! `MPICC` and `MPIFC` choose the MPI. The programs run as one rank, with no launcher.

use std::env;
use std::path::Path;
use std::process::Command;

use scope_benches::{clock_floor, least, median, output};

const ROUNDS: usize = 11;
/// As a multiple of two clock reads.
const TARGET: f64 = 4.0;
/// In the order that the programs in `mpi/` print them.
const PATTERNS: [&str; 6] = [
    "Comm_rank",
    "Allreduce",
    "Irecv, Send, Wait",
    "Irecv, Isend, Waitall",
    "Sendrecv",
    "Iprobe, in vain",
];

fn main() {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    let scratch = tempfile::tempdir().expect("a temporary directory");
    let scratch = scratch.path();
    let built = output(Command::new(package.join("../scripts/build-mpi")).arg(scratch));
    println!("{}", built.lines().nth(1).unwrap_or_default());

    let compiler = |variable, default: &str| env::var(variable).unwrap_or_else(|_| default.into());
    let (cc, fc) = (compiler("MPICC", "mpicc"), compiler("MPIFC", "mpif90"));
    let bindings = [
        ("C", &cc, "calls.c", "-DC"),
        ("use mpi", &fc, "calls.F90", "-DMODULE"),
        ("use mpi_f08", &fc, "calls.F90", "-DF08"),
    ];
    println!(
        "binding      calls                    bare  wrapped  added (ns)  / two reads  at best  with a journal"
    );
    let mut worst = 0.0_f64;
    for (binding, compiler, source, define) in bindings {
        let program = scratch.join("calls");
        let mut compile = Command::new(compiler);
        compile
            .args(["-O2", "-w", define])
            .arg(package.join("mpi").join(source));
        output(compile.arg("-o").arg(&program));

        let round = |_| {
            (
                clock_floor(),
                [None, Some(false), Some(true)].map(|journal| run(&program, journal)),
            )
        };
        let rounds: Vec<_> = (0..ROUNDS).map(round).collect();
        let floor = median(rounds.iter().map(|round| round.0));
        for (index, pattern) in PATTERNS.iter().enumerate() {
            let times = |side: usize| rounds.iter().map(move |round| round.1[side][index]);
            let [bare, wrapped, journaled] = [0, 1, 2].map(|side| median(times(side)));
            let added = wrapped - bare;
            let [ratio, with_journal] = [added, journaled - bare].map(|ns| ns / floor);
            let at_best = (least(times(1)) - least(times(0))) / floor;
            println!(
                "{binding:<12} {pattern:<22} {bare:>6.0} {wrapped:>8.0} {added:>11.0} {ratio:>11.2}x {at_best:>7.2}x {with_journal:>14.2}x"
            );
            worst = worst.max(ratio);
        }
    }
    println!("wrapping adds at most {worst:.2}x two clock reads to a call (target: {TARGET}x)");
}

/// Nanoseconds per call, for each pattern. Without a word on the `journal`, it runs bare.
fn run(program: &Path, journal: Option<bool>) -> Vec<f64> {
    let trace = program.with_file_name("trace_rank00000.spt");
    let mut command = Command::new(program);
    if let Some(journal) = journal {
        command.env("SCOPE_JOURNAL", journal.to_string());
        command.env("LD_PRELOAD", program.with_file_name("libscope_mpi.so"));
        command.env("SCOPE_OUTPUT", program.with_file_name("trace"));
    }
    let printed = output(&mut command);
    if journal.is_some() {
        let size = trace.metadata().expect("the wrappers wrote a trace").len();
        assert!(size > 900_000 * 16, "the wrappers missed calls");
        std::fs::remove_file(trace).expect("the trace is ours");
    }
    let times = printed.split_whitespace().map(str::parse);
    times.collect::<Result<_, _>>().expect("one time a line")
}
