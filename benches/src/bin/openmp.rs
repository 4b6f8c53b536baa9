//! What recording adds to a parallel region, a barrier and a task, against the same program without
//! the preloaded recorder.
//!
//! The arguments are the C compilers to use: by default `gcc` for libgomp and `clang-19` for libomp.

use std::env;
use std::path::Path;
use std::process::Command;

use scope_benches::{clock_floor, least, median, output};

const ROUNDS: usize = 9;
const TARGET_NS: f64 = 150.0;
/// In the order that `openmp/regions.c` prints them.
const PATTERNS: [&str; 3] = ["region", "barrier", "task"];
/// How many of each it makes.
const REPETITIONS: u64 = 100_000;

fn main() {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut build = Command::new(env!("CARGO"));
    build.args(["build", "--release", "--package", "scope-preload"]);
    output(build.current_dir(package));
    let recorder = env::current_exe().expect("our own path");
    let recorder = &recorder.with_file_name("../release/libscope_preload.so");
    let scratch = tempfile::tempdir().expect("a temporary directory");
    let program = scratch.path().join("regions");

    let mut compilers = Vec::from_iter(env::args().skip(1));
    if compilers.is_empty() {
        compilers = vec!["gcc".into(), "clang-19".into()];
    }
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    println!("compiler  threads  pattern   bare  off  recorded  added  at best  (ns each)");
    let mut worst = 0.0_f64;
    for compiler in compilers {
        let mut compile = Command::new(&compiler);
        compile
            .args(["-O2", "-fopenmp"])
            .arg(package.join("openmp/regions.c"));
        output(compile.arg("-o").arg(&program));
        for threads in [1, cores].into_iter().take(cores) {
            let settings = [None, Some("0"), Some("1")];
            let round = |_| settings.map(|it| run(&program, threads, recorder, it));
            let rounds: Vec<_> = (0..ROUNDS).map(round).collect();
            for (index, pattern) in PATTERNS.iter().enumerate() {
                let times = |side: usize| rounds.iter().map(move |round| round[side][index]);
                let [bare, off, recorded] = [0, 1, 2].map(|side| median(times(side)));
                let [best_bare, best] = [0, 2].map(|side| least(times(side)));
                let (added, at_best) = (recorded - bare, best - best_bare);
                println!(
                    "{compiler:<9} {threads:>7}  {pattern:<7} {bare:>6.0} {off:>4.0} {recorded:>9.0} {added:>6.0} {at_best:>8.0}"
                );
                if index == 0 {
                    worst = worst.max(added / threads as f64);
                }
            }
        }
    }
    let floor = median((0..ROUNDS).map(|_| clock_floor()));
    println!(
        "a region gains at most {worst:.0} ns a thread (target: {TARGET_NS} ns), or {:.1}x two clock reads",
        worst / floor
    );
}

/// Nanoseconds for each pattern. Without a value of `SCOPE_OPENMP`, no recorder is loaded.
fn run(program: &Path, threads: usize, recorder: &Path, setting: Option<&str>) -> Vec<f64> {
    let mut command = Command::new(program);
    command.env("OMP_NUM_THREADS", threads.to_string());
    command.env("OMP_PROC_BIND", "true");
    if let Some(setting) = setting {
        command.env("LD_PRELOAD", recorder).env("SCOPE_START", "1");
        command.env("SCOPE_OUTPUT", program.with_file_name("trace"));
        command.env("SCOPE_OPENMP", setting);
    }
    let printed = output(&mut command);
    if setting == Some("1") {
        let trace = program.with_file_name("trace_rank00000.spt");
        let size = trace.metadata().expect("the recorder wrote a trace").len();
        assert!(size > 3 * REPETITIONS * 16, "the hooks missed calls");
        std::fs::remove_file(trace).expect("the trace is ours");
    }
    let times = printed.split_whitespace().map(str::parse);
    times.collect::<Result<_, _>>().expect("one time a line")
}
