//! The time and size of reports and plots, beside scope-profiler's.
//!
//! ```text
//! cargo build --release -p scope-import && cargo run --release -p scope-benches --bin report
//! ```
//!
//! The peer is `scope-profiler[pproc]==0.7.5`, on `PATH`. `--upstream-plots` also times its plots,
//! which take minutes. `samples` runs only the last case, which needs `g++` and no peer.

use std::fs::{self, File};
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

use scope_benches::{compare, median, sampled, time_each};
use scope_trace::spt::{ColumnWriter, Heading, lay_out};
use scope_trace::{Extras, RegionInfo, Slice};
use tempfile::TempDir;

/// One step of the large runs: each region's name, and where it starts and ends within the step.
const STEP: [(&str, i64, i64); 10] = [
    ("step", 0, 100),
    ("timestep", 1, 20),
    ("mpi_allreduce", 12, 19),
    ("advection", 21, 80),
    ("halo", 22, 40),
    ("mpi_exchange", 24, 39),
    ("advect_cells", 41, 60),
    ("advect_momentum", 61, 79),
    ("accelerate", 81, 90),
    ("flux", 91, 99),
];

const MOST_BYTES: u64 = 10_000_000;

struct Bench {
    import: PathBuf,
    scratch: TempDir,
}

fn main() -> io::Result<()> {
    let bench = Bench {
        import: std::env::current_exe()?.with_file_name("scope-import"),
        scratch: tempfile::tempdir()?,
    };
    if !is_asked_for("samples") {
        bench.cloverleaf();
        for (ranks, steps) in [(1, 1_000_000), (10, 100_000), (4096, 245)] {
            let traces = tempfile::tempdir()?;
            for rank in 0..ranks {
                write_rank(traces.path(), rank, steps)?;
            }
            println!("10 million calls, ranks: {ranks}");
            bench.large(traces.path())?;
        }
    }
    bench.sampled()
}

fn is_asked_for(option: &str) -> bool {
    std::env::args().any(|argument| argument == option)
}

impl Bench {
    fn run(&self, program: &Path, arguments: &str, input: &Path) -> f64 {
        let mut command = Command::new(program);
        command.args(arguments.split(' ')).arg(input);
        seconds(command.current_dir(&self.scratch))
    }

    fn ours(&self, arguments: &str, input: &Path) -> f64 {
        self.run(&self.import, arguments, input)
    }

    fn cloverleaf(&self) {
        let base = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures/cloverleaf/base");
        let (upstream, profile) = (Path::new("scope-profiler"), Path::new("base.h5"));
        self.ours("-q -o base.h5", &base);

        println!("CloverLeaf, 6,252 calls on 4 ranks");
        let mut contests = vec![("report", "report -o upstream.html", 3)];
        if is_asked_for("--upstream-plots") {
            contests.push(("plot", "plot default -o upstream", 1));
        } else {
            let time = median((0..5).map(|_| self.ours("plot", &base)));
            println!("  plot    {time:6.3} s");
        }
        for (ours, theirs, rounds) in contests {
            let times = compare(
                rounds,
                || self.ours(ours, &base),
                || self.run(upstream, theirs, profile),
            );
            println!(
                "  {ours:7} {:6.3} s, upstream {:.1} s: {:.0}x faster",
                times.ours,
                times.peer,
                1.0 / times.ratio
            );
        }
    }

    /// The program's sources lie in the source root, so the page has as much of them as it takes.
    fn sampled(&self) -> io::Result<()> {
        const STEPS: u64 = 1_000_000;
        let (directory, traces) = (self.scratch.path(), tempfile::tempdir()?);
        sampled::build(directory, 20_000_000)?;
        let (trace, period) = write_rank(traces.path(), 0, STEPS)?;
        let slice = |region| Slice {
            region,
            thread: 0,
            calls: STEPS,
        };
        let calls = Extras {
            regions: STEP.map(|(name, ..)| RegionInfo::new(name, [])).into(),
            slices: (0..STEP.len() as u32).map(slice).collect(),
            ..Extras::default()
        };
        sampled::add_samples(directory, &trace, calls, period, 1_000_000)?;
        println!("10 million calls, one rank, and a million samples all over a 20 MB C++ program");
        self.large(traces.path())
    }

    fn large(&self, traces: &Path) -> io::Result<()> {
        for command in ["report", "plot"] {
            let times = compare(
                3,
                || self.ours(command, traces),
                || self.ours("inspect", traces),
            );
            println!(
                "  {command:7} {:6.3} s, {:.1}x the time of inspect (target: 5 s)",
                times.ours, times.ratio
            );
        }
        let size = fs::metadata(self.scratch.path().join("report.html"))?.len();
        println!("  the page has {:.1} MB (target: 10 MB)", size as f64 / 1e6);
        assert!(size <= MOST_BYTES, "the page is too large");
        Ok(())
    }
}

fn seconds(command: &mut Command) -> f64 {
    let ns = time_each(1, || match command.output() {
        Ok(output) => assert!(output.status.success(), "{command:?}: {output:?}"),
        Err(error) => panic!(
            "{command:?}: {error}; the top of {} says what is needed",
            file!()
        ),
    });
    ns / 1e9
}

/// Returns the trace, and the period that its calls cover.
fn write_rank(directory: &Path, rank: u32, steps: u64) -> io::Result<(PathBuf, Range<i64>)> {
    let path = directory.join(format!("run_rank{rank:05}.spt"));
    let file = File::create(&path)?;
    let (first, mut last) = (1_000_000_000, 0);
    let headings = STEP.map(|(name, ..)| Heading {
        name,
        location: None,
        calls: steps,
    });
    for (columns, (_, from, to)) in lay_out(&file, rank, &headings)?.into_iter().zip(STEP) {
        let mut writer = ColumnWriter::new(&file, columns, 4096)?;
        let mut start = first;
        for step in 0..steps {
            // Steps of uneven length, so that the timeline is no easier to pack than a real one.
            let tick =
                1000 + ((step + u64::from(rank)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 55) as i64;
            let slot = writer.begin(start + from * tick)?;
            writer.end(slot, start + to * tick)?;
            start += 101 * tick;
        }
        writer.flush()?;
        last = start;
    }
    Ok((path, first..last))
}
