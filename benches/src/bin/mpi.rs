//! What the MPI wrappers add to a call, in each binding, against the same program without them.
//!
//! `MPICC` and `MPIFC` choose the MPI. The programs run as one rank, with no launcher.

use std::env;
use std::path::Path;
use std::process::{Command, Stdio};

use scope_benches::{clock_floor, median};

const ROUNDS: usize = 7;
const TARGET_NS: f64 = 100.0;
/// In the order that the programs in `mpi/` print them.
const PATTERNS: [&str; 4] = [
    "Comm_rank",
    "Allreduce",
    "Irecv, Send, Wait",
    "Irecv, Isend, Waitall",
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
    println!("binding      calls                    bare  wrapped  added  at best  (ns a call)");
    let mut worst = 0.0_f64;
    for (binding, compiler, source, define) in bindings {
        let program = scratch.join("calls");
        let mut compile = Command::new(compiler);
        compile
            .args(["-O2", "-w", define])
            .arg(package.join("mpi").join(source));
        output(compile.arg("-o").arg(&program));

        let round = |_| [false, true].map(|wrapped| run(&program, wrapped));
        let rounds: Vec<_> = (0..ROUNDS).map(round).collect();
        for (index, pattern) in PATTERNS.iter().enumerate() {
            let times = |side: usize| rounds.iter().map(move |round| round[side][index]);
            let [bare, wrapped] = [0, 1].map(|side| median(times(side)));
            let [best_bare, best] = [0, 1].map(|side| times(side).fold(f64::MAX, f64::min));
            let (added, least) = (wrapped - bare, best - best_bare);
            println!(
                "{binding:<12} {pattern:<22} {bare:>6.0} {wrapped:>8.0} {added:>6.0} {least:>8.0}"
            );
            worst = worst.max(added);
        }
    }
    let floor = median((0..ROUNDS).map(|_| clock_floor()));
    println!(
        "wrapping adds at most {worst:.0} ns to a call (target: {TARGET_NS} ns), or {:.1}x two clock reads",
        worst / floor
    );
}

/// Nanoseconds per call, for each pattern.
fn run(program: &Path, wrapped: bool) -> Vec<f64> {
    let trace = program.with_file_name("trace_rank00000.spt");
    let mut command = Command::new(program);
    if wrapped {
        command.env("LD_PRELOAD", program.with_file_name("libscope_mpi.so"));
        command.env("SCOPE_OUTPUT", program.with_file_name("trace"));
    }
    let printed = output(&mut command);
    if wrapped {
        let size = trace.metadata().expect("the wrappers wrote a trace").len();
        assert!(size > 800_000 * 16, "the wrappers missed calls");
        std::fs::remove_file(trace).expect("the trace is ours");
    }
    let times = printed.split_whitespace().map(str::parse);
    times.collect::<Result<_, _>>().expect("one time a line")
}

fn output(command: &mut Command) -> String {
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", output.status);
    String::from_utf8_lossy(&output.stdout).into_owned()
}
