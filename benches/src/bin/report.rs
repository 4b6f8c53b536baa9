//! The time and size of reports and plots, beside scope-profiler's.
//!
//! ```text
//! cargo build --release -p scope-import && cargo run --release -p scope-benches --bin report
//! ```
//!
//! The peer is `scope-profiler[pproc]==0.7.5`, on `PATH`. `--upstream-plots` also times its plots,
//! which take minutes.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::process::Command;

use scope_benches::{compare, median, time_each};
use scope_trace::spt::{ColumnWriter, Heading, lay_out};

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

fn main() -> io::Result<()> {
    let import = std::env::current_exe()?.with_file_name("scope-import");
    let base = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures/cloverleaf/base");
    let scratch = tempfile::tempdir()?;
    let run = |program: &Path, arguments: &str, input: &Path| {
        let mut command = Command::new(program);
        seconds(
            command
                .args(arguments.split(' '))
                .arg(input)
                .current_dir(&scratch),
        )
    };
    let (upstream, profile) = (Path::new("scope-profiler"), Path::new("base.h5"));
    run(&import, "-q -o base.h5", &base);

    println!("CloverLeaf, 6,252 calls on 4 ranks");
    let mut contests = vec![("report", "report -o upstream.html", 3)];
    if std::env::args().any(|argument| argument == "--upstream-plots") {
        contests.push(("plot", "plot default -o upstream", 1));
    } else {
        println!(
            "  plot    {:6.3} s",
            median((0..5).map(|_| run(&import, "plot", &base)))
        );
    }
    for (ours, theirs, rounds) in contests {
        let times = compare(
            rounds,
            || run(&import, ours, &base),
            || run(upstream, theirs, profile),
        );
        println!(
            "  {ours:7} {:6.3} s, upstream {:.1} s: {:.0}x faster",
            times.ours,
            times.peer,
            1.0 / times.ratio
        );
    }

    for (ranks, steps) in [(1, 1_000_000), (10, 100_000), (4096, 245)] {
        let traces = tempfile::tempdir()?;
        (0..ranks).try_for_each(|rank| write_rank(traces.path(), rank, steps))?;
        println!("10 million calls, ranks: {ranks}");
        for command in ["report", "plot"] {
            let times = compare(
                3,
                || run(&import, command, traces.path()),
                || run(&import, "inspect", traces.path()),
            );
            println!(
                "  {command:7} {:6.3} s, {:.1}x the time of inspect",
                times.ours, times.ratio
            );
        }
        let size = fs::metadata(scratch.path().join("report.html"))?.len();
        println!("  the page has {:.1} MB", size as f64 / 1e6);
    }
    Ok(())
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

fn write_rank(directory: &Path, rank: u32, steps: u64) -> io::Result<()> {
    let file = File::create(directory.join(format!("run_rank{rank:05}.spt")))?;
    let headings = STEP.map(|(name, ..)| Heading {
        name,
        location: None,
        calls: steps,
    });
    for (columns, (_, from, to)) in lay_out(&file, rank, &headings)?.into_iter().zip(STEP) {
        let mut writer = ColumnWriter::new(&file, columns, 4096)?;
        let mut start = 1_000_000_000;
        for step in 0..steps {
            // Steps of uneven length, so that the timeline is no easier to pack than a real one.
            let tick =
                1000 + ((step + u64::from(rank)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 55) as i64;
            let slot = writer.begin(start + from * tick)?;
            writer.end(slot, start + to * tick)?;
            start += 101 * tick;
        }
        writer.flush()?;
    }
    Ok(())
}
