//! Builds and runs the programs, and reads their samples with `nm` instead of our own symboliser.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

use scope_tests::{Run, Scratch, command, copy_program, is_emulated, launch, root};
use scope_trace::side::{Sample, Side};
use scope_trace::{Extras, SampleSource, Sampling, StackFrame, spx};

pub const CUT: &str = "(cut)";

/// The sources that this system has, the better one first. QEMU has no `perf_event_open`.
pub fn sources() -> Vec<SampleSource> {
    match is_emulated() {
        true => vec![SampleSource::Timer],
        false => vec![SampleSource::Perf, SampleSource::Timer],
    }
}

/// How many threads a process has beside the program's own. QEMU keeps one asleep.
pub fn foreign_threads() -> usize {
    usize::from(is_emulated())
}

pub fn source(name: &str) -> PathBuf {
    root().join("tests/tests/sampler/programs").join(name)
}

/// Builds a program, optimised and without frame pointers, for several tests to share.
pub fn build(scratch: &Scratch, name: &str, flags: &[&str]) -> PathBuf {
    // The library's debug information takes long to link, and the sampler would have to copy it.
    let flags = [&["-O2", "-fomit-frame-pointer", "-Wl,-S"], flags].concat();
    let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("sampler-{name}"));
    copy_program(
        scratch.c("gcc", source(&format!("{name}.c")), &flags),
        &kept,
    );
    kept
}

/// A program in a directory that it also runs in.
pub struct Program {
    pub scratch: Scratch,
    path: PathBuf,
}

impl Program {
    /// A copy of one that [`build`] made.
    pub fn new(scratch: Scratch, built: &Path) -> Self {
        let path = scratch.join("program");
        copy_program(built, &path);
        let mut gcc = scratch.command("gcc");
        gcc.arg(source("without_perf.c"))
            .args(["-o", "without_perf"])
            .succeeds();
        Self { scratch, path }
    }

    /// It samples from `source` into a new directory, and is killed if it hangs.
    pub fn command(&self, source: SampleSource) -> Command {
        let _ = fs::remove_dir_all(self.traces());
        fs::create_dir(self.traces()).unwrap();
        let mut command = self.scratch.command("timeout");
        command.args(["--signal=KILL", "120"]);
        if source != sources()[0] {
            command.arg("./without_perf");
        }
        command
            .args(launch(&self.path))
            .env("SCOPE_SAMPLE_RATE", "997");
        command
    }

    pub fn traces(&self) -> PathBuf {
        self.scratch.join("traces")
    }

    pub fn recorded(&self) -> Recorded {
        let file = File::open(self.traces().join("run_rank00000.spx")).unwrap();
        let spx::Contents { extras, blocks, .. } = spx::read(&file).unwrap();
        let mut samples = Vec::new();
        for block in blocks.iter().filter(|block| block.kind == Sample::KIND) {
            let keep = |record: scope_trace::side::Record| {
                samples.push((block.thread, Sample::decode(record).unwrap()));
            };
            block.read(&file, keep).unwrap();
        }
        let ours = extras
            .modules
            .iter()
            .filter(|it| it.path.starts_with(self.scratch.path()));
        let functions = ours
            .map(|it| (it.path.clone(), functions(&it.path)))
            .collect();
        Recorded {
            extras,
            samples,
            functions,
        }
    }
}

fn functions(file: &Path) -> Vec<(Range<u64>, String)> {
    let listed = command("nm")
        .args(["--defined-only", "--print-size", "--numeric-sort"])
        .arg(file)
        .succeeds();
    let function = |line: &str| {
        let [start, size, "t" | "T", name] = Vec::from_iter(line.split(' '))[..] else {
            return None;
        };
        let [start, size] = [start, size].map(|it| u64::from_str_radix(it, 16).unwrap());
        Some((start..start + size, name.to_owned()))
    };
    listed.stdout.lines().filter_map(function).collect()
}

pub struct Recorded {
    pub extras: Extras,
    /// Each with its thread.
    pub samples: Vec<(u32, Sample)>,
    functions: BTreeMap<PathBuf, Vec<(Range<u64>, String)>>,
}

impl Recorded {
    pub fn sampling(&self) -> &Sampling {
        self.extras.sampling.as_ref().unwrap()
    }

    /// The name of a frame's function, or `?` outside the program's own files.
    pub fn name(&self, frame: u32) -> &str {
        let frame = self.sampling().frames[frame as usize];
        let find = || {
            let module = &self.extras.modules[frame.module? as usize];
            let (functions, address) = (
                self.functions.get(&module.path)?,
                frame.address - module.bias,
            );
            let (place, name) =
                functions[..functions.partition_point(|it| it.0.start <= address)].last()?;
            place.contains(&address).then_some(name.as_str())
        };
        if frame == StackFrame::CUT {
            CUT
        } else {
            find().unwrap_or("?")
        }
    }

    /// The names in a stack, outermost first, with one `?` for each run of them.
    pub fn stack(&self, top: u32) -> Vec<&str> {
        let caller = |&frame: &u32| self.sampling().frames[frame as usize].caller;
        let mut names =
            Vec::from_iter(std::iter::successors(Some(top), caller).map(|it| self.name(it)));
        names.dedup_by(|a, b| *a == "?" && *b == "?");
        names.reverse();
        names
    }

    /// The samples whose innermost frame is in `function`.
    pub fn samples_in(&self, function: &str) -> Vec<Sample> {
        let mut is_in = BTreeMap::new();
        let samples = self.samples.iter().map(|it| it.1);
        samples
            .filter(|it| {
                *is_in
                    .entry(it.stack)
                    .or_insert_with(|| self.name(it.stack) == function)
            })
            .collect()
    }

    /// The time that this many samples stand for.
    pub fn ms(&self, samples: usize) -> f64 {
        samples as f64 * self.sampling().period_ns as f64 / 1e6
    }
}

/// A tick is counted for whatever it interrupts, and a virtual machine's clocks go on while its
/// host runs something else. So this allows for more than the error of counting alone.
#[track_caller]
pub fn assert_about(found_ms: f64, true_ms: f64, what: &str) {
    assert!(
        (0.4 * true_ms..2.0 * true_ms).contains(&found_ms),
        "{what}: {found_ms} ms for {true_ms}"
    );
}
