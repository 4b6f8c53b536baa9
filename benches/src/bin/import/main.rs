//! The speed and memory of `scope-import`, beside `cat` and scope-profiler.
//!
//! `cargo run --release -p scope-benches --bin import [speed] [scale] [cliffs] [samples] [mpi] [upstream-inspect]`
//!
//! The default is `speed scale`, which needs 4 GB in `TMPDIR`. `upstream-inspect` takes minutes and
//! 10 GB of memory. scope-profiler comes from the environment that `scripts/test` creates.

mod cliffs;
mod messages;
mod traces;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, io};

use scope_benches::{compare, median, sampled};

use self::traces::Shape;

const MILLION: usize = 1_000_000;
const STEPS: Shape = Shape::Steps { regions: 10 };

fn main() -> io::Result<()> {
    let mut parts = Vec::from_iter(env::args().skip(1));
    if parts.is_empty() {
        parts = vec!["speed".into(), "scale".into()];
    }
    let bench = Bench::new()?;
    for part in parts {
        match part.as_str() {
            "speed" => [1, 8]
                .into_iter()
                .try_for_each(|ranks| bench.speed(ranks))?,
            "scale" => bench.scale()?,
            "cliffs" => bench.cliffs().and_then(|()| bench.steps())?,
            "mpi" => bench.mpi()?,
            "samples" => bench.samples()?,
            "upstream-inspect" => bench.upstream_inspect()?,
            other => return Err(io::Error::other(format!("no benchmark is called {other}"))),
        }
    }
    Ok(())
}

struct Bench {
    scratch: tempfile::TempDir,
    ours: PathBuf,
    upstream: PathBuf,
}

impl Bench {
    fn new() -> io::Result<Self> {
        let build = ["build", "--quiet", "--release", "-p", "scope-import"];
        let mut cargo = Command::new(env!("CARGO"));
        assert!(
            cargo
                .args(build)
                .current_dir(env!("CARGO_MANIFEST_DIR"))
                .status()?
                .success()
        );
        let program = env::current_exe()?;
        let target = program
            .ancestors()
            .nth(2)
            .expect("the benchmark is in target/release");
        let environment = env::var_os("SCOPE_TEST_VENV").map_or(target.join("venv"), PathBuf::from);
        Ok(Self {
            scratch: tempfile::tempdir()?,
            ours: target.join("release/scope-import"),
            upstream: environment.join("bin/scope-profiler"),
        })
    }

    fn speed(&self, ranks: u32) -> io::Result<()> {
        self.prepare(ranks, 10 * MILLION, STEPS)?;
        println!("10 million calls in {ranks} rank(s)");
        let import = || self.run(&self.ours, "./run -q -o out").seconds;
        let cat = compare(7, import, || {
            self.run("cat".as_ref(), "run/*.spt > out").seconds
        });
        println!(
            "  import {:.3} s, cat {:.3} s: {:.2}x cat (aim: 2x)",
            cat.ours, cat.peer, cat.ratio
        );
        let peer = compare(3, import, || {
            self.run(&self.upstream, "import-native run -q -o out")
                .seconds
        });
        let (seconds, factor) = (peer.peer, 1.0 / peer.ratio);
        println!("  import-native {seconds:.2} s: we are {factor:.1}x faster (target: 8x)");
        for command in [
            "inspect run",
            "inspect run --flat",
            "./run -q --compress -o out",
        ] {
            let seconds = median((0..3).map(|_| self.run(&self.ours, command).seconds));
            println!("  {command}: {seconds:.3} s");
        }
        Ok(())
    }

    fn upstream_inspect(&self) -> io::Result<()> {
        self.prepare(1, 10 * MILLION, STEPS)?;
        self.run(&self.upstream, "import-native run -q -o run/all.h5");
        let ours = || median((0..3).map(|_| self.run(&self.ours, "inspect run/all.h5").seconds));
        let both = compare(1, ours, || {
            self.run(&self.upstream, "inspect run/all.h5").seconds
        });
        let (ours, peer, factor) = (both.ours, both.peer, 1.0 / both.ratio);
        println!(
            "inspect, 10 million calls: {ours:.3} s against {peer:.0} s, {factor:.0}x faster (target: 200x)"
        );
        Ok(())
    }

    fn scale(&self) -> io::Result<()> {
        let cases = [
            ("1 rank", 1, 10, STEPS),
            ("1 rank", 1, 100, STEPS),
            ("10,000 ranks", 10_000, 100, STEPS),
            ("50,000 regions", 1, 100, Shape::Steps { regions: 50_000 }),
            ("100,000 deep", 1, 100, Shape::Recursion { depth: 100_000 }),
        ];
        println!("ns per call and peak memory under `ulimit -n 256` (target: 256 MB)");
        println!(
            "{:28}{:>16}{:>16}{:>16}{:>16}",
            "", "inspect", "inspect --flat", "import", "inspect HDF5"
        );
        for (name, ranks, millions, shape) in cases {
            self.prepare(ranks, millions * MILLION, shape)?;
            print!("{:28}", format!("{millions}M calls, {name}"));
            for command in [
                "inspect run",
                "inspect run --flat",
                "./run -q -o run/all.h5",
                "inspect run/all.h5",
            ] {
                let Cost { seconds, megabytes } = self.run(&self.ours, command);
                print!(
                    "{:>6.1} ns {megabytes:>3} MB",
                    seconds * 1e3 / millions as f64
                );
            }
            println!();
        }
        Ok(())
    }

    fn cliffs(&self) -> io::Result<()> {
        println!("ten times the work (target: about 10x)");
        let [run, out] = ["run", "out"].map(|name| self.scratch.path().join(name));
        for case in cliffs::CASES {
            let costs = |size| {
                _ = fs::remove_dir_all(&run);
                (case.write)(&run, size)?;
                io::Result::Ok(Vec::from_iter(case.commands.iter().map(|command| {
                    let rounds = [(); 3].map(|()| self.try_run(&self.ours, command));
                    let seconds = median(rounds.iter().map(|(cost, _)| cost.seconds));
                    let file = out.metadata().ok().filter(fs::Metadata::is_file);
                    (seconds, file.map(|file| file.len() as f64), rounds[0].1)
                })))
            };
            let (small, large) = (costs(case.size)?, costs(10 * case.size)?);
            println!("  {} and {} {}", case.size, 10 * case.size, case.what);
            for (command, (small, large)) in case.commands.iter().zip(small.iter().zip(large)) {
                let ((before, bytes_before, _), (seconds, bytes, status)) = (*small, large);
                let outcome = match bytes.zip(bytes_before) {
                    Some((bytes, before)) => format!(", {:.1}x the bytes", bytes / before),
                    None if status.success() => String::new(),
                    None => format!(", and ends with {status}"),
                };
                let ratio = seconds / before;
                println!("    {command:30}{seconds:>7.3} s, {ratio:.1}x{outcome}");
            }
        }
        Ok(())
    }

    /// What `inspect` spends on steps that nobody asked for, on both sides of a million calls.
    fn steps(&self) -> io::Result<()> {
        println!("inspect with a region called `step`, against the same run without");
        let run = self.scratch.path().join("with_steps");
        for (calls, regions) in [
            (MILLION, 10),
            (MILLION + 20, 10),
            (10 * MILLION, 10),
            (10 * MILLION, 1),
        ] {
            cliffs::steps(&run, calls, regions)?;
            self.prepare(1, calls, Shape::Steps { regions })?;
            let with = || self.run(&self.ours, "inspect with_steps");
            let without = || self.run(&self.ours, "inspect run").seconds;
            let both = compare(5, || with().seconds, without);
            let (seconds, ratio, megabytes) = (both.ours, both.ratio, with().megabytes);
            println!(
                "  {calls:>8} calls, {regions:>2} a step: {seconds:.3} s, {ratio:.2}x, {megabytes} MB"
            );
        }
        Ok(())
    }

    fn mpi(&self) -> io::Result<()> {
        println!("inspect of an MPI run (targets: 1.5x the first case's time per message, 256 MB)");
        let (directory, mut first) = (self.scratch.path().join("run"), None);
        for (ranks, millions) in [(100, 1), (100, 10), (1000, 1), (1000, 10), (10_000, 10)] {
            _ = fs::remove_dir_all(&directory);
            messages::write(&directory, ranks, millions * MILLION as u64)?;
            let costs = [(); 3].map(|()| self.run(&self.ours, "inspect run"));
            let ns = median(costs.iter().map(|cost| cost.seconds)) * 1e3 / millions as f64;
            let (ratio, megabytes) = (ns / *first.get_or_insert(ns), costs[0].megabytes);
            println!(
                "  {millions:>2}M messages, {ranks:>5} ranks: {ns:>5.0} ns each, {ratio:.2}x, {megabytes} MB"
            );
        }
        Ok(())
    }

    fn samples(&self) -> io::Result<()> {
        let directory = self.scratch.path();
        _ = fs::remove_dir_all(directory.join("run"));
        sampled::build(directory, 200 * MILLION as u64)?;
        sampled::record(directory, MILLION)?;
        let megabytes =
            |name| Ok::<_, io::Error>(directory.join(name).metadata()?.len() as f64 / 1e6);
        println!(
            "a million samples of a {:.0} MB binary (target: 5 s and 512 MB)",
            megabytes("app")?
        );
        let peer = self.run("addr2line".as_ref(), "-Cfi -e app < addresses");
        println!(
            "  addr2line, names alone: {:.2} s, {} MB",
            peer.seconds, peer.megabytes
        );
        for command in [
            "inspect run",
            "report run",
            "./run -q -o all.h5",
            "inspect all.h5",
        ] {
            let Cost { seconds, megabytes } = self.run(&self.ours, command);
            let ratio = seconds / peer.seconds;
            println!("  {command}: {seconds:.2} s, {ratio:.2}x addr2line, {megabytes} MB");
        }
        println!(
            "  the page has {:.1} MB (target: 10 MB)",
            megabytes("report.html")?
        );
        Ok(())
    }

    fn prepare(&self, ranks: u32, calls: usize, shape: Shape) -> io::Result<()> {
        let directory = self.scratch.path().join("run");
        if directory.exists() {
            fs::remove_dir_all(&directory)?;
        }
        traces::write(&directory, ranks, calls, shape)?;
        // Or the traces would be written back during the first measurement.
        Command::new("sync")
            .arg("-f")
            .arg(&directory)
            .status()
            .map(drop)
    }

    fn run(&self, program: &Path, arguments: &str) -> Cost {
        let (cost, status) = self.try_run(program, arguments);
        let program = program.display();
        let said = || fs::read_to_string(self.scratch.path().join("stderr")).unwrap_or_default();
        assert!(
            status.success(),
            "{program} {arguments}: {status}\n{}",
            said()
        );
        cost
    }

    fn try_run(&self, program: &Path, arguments: &str) -> (Cost, ExitStatus) {
        let out = self.scratch.path().join("out");
        _ = fs::remove_file(&out).or_else(|_| fs::remove_dir_all(&out));
        let mut shell = Command::new("sh");
        shell
            .arg("-c")
            .arg(format!("ulimit -n 256; exec \"$0\" {arguments} 2> stderr"))
            .arg(program);
        let start = Instant::now();
        let mut child = shell
            .current_dir(&self.scratch)
            .stdout(Stdio::null())
            .spawn()
            .expect("sh starts");
        let mut megabytes = 0;
        let status = loop {
            megabytes = peak_megabytes(child.id()).unwrap_or(megabytes);
            match child.try_wait().expect("the child is ours") {
                Some(status) => break status,
                None => std::thread::sleep(Duration::from_millis(2)),
            }
        };
        let seconds = start.elapsed().as_secs_f64();
        (Cost { seconds, megabytes }, status)
    }
}

struct Cost {
    seconds: f64,
    megabytes: u64,
}

/// The most that a running process has had resident.
fn peak_megabytes(process: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kilobytes = status.split_once("VmHWM:")?.1.split_whitespace().next()?;
    Some(kilobytes.parse::<u64>().ok()? * 1024 / 1_000_000)
}
