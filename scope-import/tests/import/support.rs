//! Traces built by hand, and ways to run the command on them.

use std::fs::File;
use std::path::PathBuf;
use std::process::Command;

use scope_tests::{Run, Scratch};
use scope_trace::side::Record;
use scope_trace::spx::{Checksum, Writer};
use scope_trace::{Extras, Location, Message, RegionInfo, Slice, ThreadInfo};
use serde_json::Value;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_scope-import");

/// A start and an end.
pub type Times = (i64, i64);

/// One rank's files. The `.spt` bytes are laid out here, apart from the code under test.
#[derive(Clone, Default)]
pub struct Trace {
    pub rank: i32,
    pub is_version_1: bool,
    pub is_big_endian: bool,
    /// Each region's name and calls. Its location is `a.f90`, on the line of its number from 1.
    pub regions: Vec<(Vec<u8>, Vec<Times>)>,
    pub extras: Option<Extras>,
    pub messages: Vec<Message>,
    /// Other side data, each with its thread.
    pub records: Vec<(u32, Record<'static>)>,
}

impl Trace {
    pub fn new(rank: i32, regions: &[(&str, &[Times])]) -> Self {
        let regions = regions
            .iter()
            .map(|(name, calls)| (name.as_bytes().to_vec(), calls.to_vec()));
        Self {
            rank,
            regions: regions.collect(),
            ..Self::default()
        }
    }

    /// With an `.spx` file. The first thread is the main one.
    pub fn threaded(rank: i32, threads: &[(&str, Vec<(&str, Times)>)]) -> Self {
        let (mut trace, mut extras) = (Self::new(rank, &[]), Extras::default());
        for (index, (name, _)) in threads.iter().enumerate() {
            let (name, native_id) = ((*name).to_owned(), 100 + index as u64);
            extras.threads.push(ThreadInfo {
                name,
                native_id,
                is_main: index == 0,
                start: 0,
                end: 0,
            });
        }
        let mut names = Vec::new();
        for (name, _) in threads.iter().flat_map(|(_, calls)| calls) {
            if !names.contains(name) {
                names.push(name);
            }
        }
        for (region, name) in (0..).zip(names) {
            let mut all = Vec::new();
            for (thread, (_, calls)) in (0..).zip(threads) {
                let before = all.len();
                all.extend(
                    calls
                        .iter()
                        .filter(|call| call.0 == name)
                        .map(|call| call.1),
                );
                extras.slices.push(Slice {
                    region,
                    thread,
                    calls: (all.len() - before) as u64,
                });
            }
            let locations = vec![Location::new("a.f90", Some(region + 1))];
            extras.regions.push(RegionInfo::new(name, locations));
            trace.regions.push((name.into(), all));
        }
        Self {
            extras: Some(extras),
            ..trace
        }
    }

    pub fn with(mut self, change: impl FnOnce(&mut Extras)) -> Self {
        change(self.extras.as_mut().unwrap());
        self
    }

    pub fn bytes(&self) -> Vec<u8> {
        let number = |value: i64, width: usize| {
            let mut bytes = value.to_le_bytes()[..width].to_vec();
            if self.is_big_endian {
                bytes.reverse();
            }
            bytes
        };
        let text = |text: &[u8]| [number(text.len() as i64, 4), text.to_vec()].concat();
        let mut bytes = b"SCOPEPRF".to_vec();
        bytes.extend(number(if self.is_version_1 { 1 } else { 2 }, 4));
        bytes.extend(number(self.rank.into(), 4));
        bytes.extend(number(self.regions.len() as i64, 8));
        for (line, (name, calls)) in (1..).zip(&self.regions) {
            bytes.extend(text(name));
            if !self.is_version_1 {
                bytes.extend([text(b"a.f90"), number(line, 4)].concat());
            }
            bytes.extend(number(calls.len() as i64, 8));
            calls
                .iter()
                .for_each(|call| bytes.append(&mut number(call.0, 8)));
            calls
                .iter()
                .for_each(|call| bytes.append(&mut number(call.1, 8)));
        }
        bytes
    }

    /// Writes into the directory `run`, and returns the path of the `.spt` file.
    pub fn write(&self, scratch: &Scratch) -> PathBuf {
        let bytes = self.bytes();
        let path = scratch.write(format!("run/p_rank{:05}.spt", self.rank), &bytes);
        if let Some(extras) = &self.extras {
            let file = File::create(path.with_extension("spx")).unwrap();
            let mut writer = Writer::new(file, Checksum::of(bytes.as_slice()).unwrap()).unwrap();
            self.messages
                .iter()
                .for_each(|&message| writer.side(0, &message).unwrap());
            for &(thread, record) in &self.records {
                writer.record(thread, record).unwrap();
            }
            writer.finish(extras).unwrap();
        }
        path
    }
}

/// A directory whose `run` holds these traces.
pub fn run_of(traces: impl IntoIterator<Item = Trace>) -> Scratch {
    let scratch = Scratch::new();
    traces
        .into_iter()
        .for_each(|trace| _ = trace.write(&scratch));
    scratch
}

/// A directory whose `run` is one of the CloverLeaf runs.
pub fn cloverleaf(name: &str) -> Scratch {
    let scratch = Scratch::new();
    for entry in scope_tests::root()
        .join("tests/fixtures/cloverleaf")
        .join(name)
        .read_dir()
        .unwrap()
    {
        let entry = entry.unwrap();
        scratch.write(
            PathBuf::from("run").join(entry.file_name()),
            std::fs::read(entry.path()).unwrap(),
        );
    }
    scratch
}

/// `scope-import` in a directory. Each method takes its arguments as one string.
pub trait Cli {
    fn cli(&self, arguments: &str) -> Command;

    /// Runs a shell script, in which `$0` is the program.
    fn shell(&self, script: &str) -> Command;

    #[track_caller]
    fn text(&self, arguments: &str) -> String {
        self.cli(arguments).succeeds().stdout
    }

    #[track_caller]
    fn json(&self, inspect_arguments: &str) -> Value {
        self.cli(&format!("inspect --json {inspect_arguments}"))
            .succeeds()
            .json()
    }

    /// Expects exit status 2, no result, and one line on stderr that has each of `words`.
    #[track_caller]
    fn refuses(&self, arguments: &str, words: &[&str]) {
        let printed = self.cli(arguments).fails();
        assert_eq!(
            (printed.status.code(), printed.stdout.as_str()),
            (Some(2), ""),
            "{printed:?}"
        );
        assert_eq!(printed.stderr.lines().count(), 1, "{}", printed.stderr);
        assert_has(&printed.stderr, words);
    }
}

impl Cli for Scratch {
    fn cli(&self, arguments: &str) -> Command {
        let mut command = self.command(PROGRAM);
        command.args(arguments.split_whitespace());
        command
    }

    fn shell(&self, script: &str) -> Command {
        let mut command = self.command("bash");
        command.args(["-o", "pipefail", "-c", script, PROGRAM]);
        command
    }
}

#[track_caller]
pub fn assert_has(text: &str, words: &[&str]) {
    assert!(
        words.iter().all(|word| text.contains(word)),
        "{words:?} in:\n{text}"
    );
}

/// Expects exactly one warning, which has each of `words`.
#[track_caller]
pub fn assert_warns(json: &Value, words: &[&str]) {
    let [warning] = json["warnings"].as_array().unwrap().as_slice() else {
        panic!("not one warning: {}", json["warnings"]);
    };
    assert_has(warning.as_str().unwrap(), words);
}

/// Each row of a JSON tree as `outer/inner calls total exclusive`, sorted.
pub fn paths(tree: &Value) -> Vec<String> {
    let (mut paths, mut rows) = (Vec::<String>::new(), Vec::new());
    for row in tree.as_array().unwrap() {
        let outer = row["parent"]
            .as_u64()
            .map(|parent| format!("{}/", paths[parent as usize]));
        let path = outer.unwrap_or_default() + row["name"].as_str().unwrap();
        rows.push(format!(
            "{path} {} {} {}",
            row["calls"], row["total_ns"], row["exclusive_ns"]
        ));
        paths.push(path);
    }
    rows.sort();
    rows
}

/// The lines of a table, with single spaces between the cells and no indent.
pub fn squeezed(text: &str) -> String {
    text.lines()
        .map(|line| Vec::from_iter(line.split_whitespace()).join(" ") + "\n")
        .collect()
}
