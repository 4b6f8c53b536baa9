//! Sampled runs built by hand. They carry their names, so they need no binaries.
//!
//! A stack is written `main@app.c:5 > sweep@solver.f90:21 + fold@iter.rs:9 > exp!libm.so.6`: `>` is a
//! call, `+` an inlined one, and `!` names a library. A function begins at a multiple of 10 lines.

use std::ops::Range;
use std::time::{Duration, SystemTime};

use scope_tests::Scratch;
use scope_trace::ids::{FileId, FunctionId};
use scope_trace::names::{Function, NamedAddress, Place, SourceLine};
use scope_trace::side::{Record, Sample, Side, ThreadTime};
use scope_trace::{Extras, Location, Module, Sampling, StackFrame};
use serde_json::Value;

use crate::support::*;

/// The period, and the unit of all times here.
pub const MS: i64 = 1_000_000;
pub const START: &str = "_start > __libc_start_main!libc.so.6 > main@app.c:11";
/// When the programs were built.
pub const BUILT: Duration = Duration::from_secs(1_700_000_000);

/// So many milliseconds into the run, as a reading of its clock.
pub fn at(ms: i64) -> i64 {
    (5000 + ms) * MS
}

/// Each has its region and its milliseconds.
type Calls<'a> = &'a [(&'a str, Range<i64>)];

/// A rank with these threads, each with its calls.
pub fn rank(id: i32, threads: &[(&str, Calls)]) -> Trace {
    let threads = threads.iter().map(|(name, calls)| {
        let calls = calls
            .iter()
            .map(|(name, ms)| (*name, (at(ms.start), at(ms.end))));
        (*name, calls.collect())
    });
    Trace::threaded(id, &Vec::from_iter(threads)).with(|extras| {
        extras.sampling = Some(Sampling {
            period_ns: MS,
            ..Sampling::default()
        });
    })
}

pub trait Sampled: Sized {
    fn record(self, thread: u32, value: &impl Side) -> Self;
    /// A sample in the middle of each of these milliseconds.
    fn samples(self, thread: u32, ms: Range<i64>, stack: &str) -> Self;

    fn account(self, thread: u32, ms: Range<i64>, cpu_ms: i64, kernel_ms: i64) -> Self {
        let stretch = ThreadTime {
            time: at(ms.end),
            thread: 100 + u64::from(thread),
            wall_ns: (ms.end - ms.start) * MS,
            cpu_ns: cpu_ms * MS,
            kernel_ns: kernel_ms * MS,
            ..ThreadTime::default()
        };
        self.record(thread, &stretch)
    }
}

impl Sampled for Trace {
    fn record(mut self, thread: u32, value: &impl Side) -> Self {
        let record = value.encode(|record| Record {
            words: &*record.words.to_vec().leak(),
            kind: record.kind,
            time: record.time,
            head: record.head,
        });
        self.records.push((thread, record));
        self.with(|extras| extras.totals.count(record))
    }

    fn samples(mut self, thread: u32, ms: Range<i64>, stack: &str) -> Self {
        let stack = enter(self.extras.as_mut().unwrap(), stack);
        let sample = |ms| Sample {
            time: at(ms) + MS / 2,
            stack,
        };
        ms.fold(self, |trace, ms| trace.record(thread, &sample(ms)))
    }
}

fn index<T: PartialEq>(table: &mut Vec<T>, item: T) -> u32 {
    let known = table.iter().position(|other| *other == item);
    known.unwrap_or_else(|| {
        table.push(item);
        table.len() - 1
    }) as u32
}

fn enter(extras: &mut Extras, stack: &str) -> u32 {
    let mut caller = None;
    for text in stack.split(" > ") {
        let frame = match text {
            "CUT" => StackFrame::CUT,
            _ => {
                let (module, address) = name(extras, text);
                StackFrame {
                    caller,
                    module: Some(module),
                    address,
                }
            }
        };
        caller = Some(index(&mut extras.sampling.as_mut().unwrap().frames, frame));
    }
    caller.unwrap()
}

/// Makes up a module and an address that have these names, and the same ones on every rank.
fn name(extras: &mut Extras, frame: &str) -> (u32, u64) {
    let (text, library) = frame.split_once('!').unwrap_or((frame, "app"));
    let module = Module {
        path: format!("/nowhere/{library}").into(),
        build_id: library.into(),
        modified_ns: BUILT.as_nanos() as i64,
        ..Module::default()
    };
    let (module, symbols) = (index(&mut extras.modules, module), &mut extras.symbols);
    let places = Vec::from_iter(text.split(" + ").map(|text| {
        let (name, line) = text.split_once('@').unwrap_or((text, ""));
        let line = line.split_once(':').map(|(file, line)| SourceLine {
            file: FileId(index(&mut symbols.files, file.to_owned())),
            line: line.parse().unwrap(),
        });
        let function = Function {
            name: name.to_owned(),
            library: library.to_owned(),
            declared: line.map(|it| SourceLine {
                line: it.line / 10 * 10,
                ..it
            }),
            is_named: !name.starts_with('['),
            lacks_debug_info: line.is_none(),
        };
        Place {
            function: FunctionId(index(&mut symbols.functions, function)),
            line,
        }
    }));
    let address = u64::from(crc32fast::hash(frame.as_bytes()));
    index(
        &mut symbols.addresses,
        NamedAddress {
            module,
            address,
            places,
        },
    );
    (module, address)
}

/// What [`solver`] does when, in a run of 100 ms.
pub fn phases() -> [(Range<i64>, String); 5] {
    let sweep = "solve@solver.f90:12 > sweep@solver.f90";
    [
        (0..10, "setup@solver.f90:41".to_owned()),
        (10..40, format!("{sweep}:21")),
        (
            40..50,
            format!("{sweep}:21 + fold@/rustc/0/library/core/src/iter.rs:19"),
        ),
        (50..60, format!("{sweep}:22 > exp!libm.so.6")),
        (
            60..70,
            "solve@solver.f90:13 > fib@solver.f90:31 > fib@solver.f90:32".to_owned(),
        ),
    ]
    .map(|(ms, stack)| (ms, format!("{START} > {stack}")))
}

/// It computes for 70 ms, and then spends 10 ms in the kernel and 20 ms asleep.
pub fn solver(id: i32, calls: &[(&str, Range<i64>)]) -> Trace {
    let phases = phases().into_iter();
    let trace = phases.fold(rank(id, &[("", calls)]), |it, (ms, stack)| {
        it.samples(0, ms, &stack)
    });
    trace.account(0, 0..100, 80, 10)
}

pub fn annotated(id: i32) -> Trace {
    solver(id, &[("kernel", 10..70), ("io", 70..100)]).with(|extras| {
        extras.regions[0].locations = vec![Location::new("solver.f90", Some(11))];
    })
}

/// Writes `solver.f90`, last changed so many seconds after the build.
pub fn write_source(scratch: &Scratch, seconds: i64) {
    let text = String::from_iter((1..50).map(|line| format!("   u = step_{line}(u)\n")));
    let date =
        SystemTime::UNIX_EPOCH + Duration::from_secs((BUILT.as_secs() as i64 + seconds) as u64);
    let file = std::fs::File::options()
        .write(true)
        .open(scratch.write("solver.f90", text));
    file.unwrap().set_modified(date).unwrap();
}

/// The values of these keys in each row, with a space between them.
pub fn rows(rows: &Value, keys: &[&str]) -> Vec<String> {
    let cell = |value: &Value| value.as_str().map_or(value.to_string(), str::to_owned);
    let row = |row: &Value| Vec::from_iter(keys.iter().map(|&key| cell(&row[key]))).join(" ");
    rows.as_array().unwrap().iter().map(row).collect()
}

pub fn functions(json: &Value) -> Vec<String> {
    rows(&json["samples"]["functions"], &["name", "own", "total"])
}

pub fn lines(json: &Value) -> Vec<String> {
    rows(
        &json["samples"]["lines"],
        &["file", "line", "function", "region", "own"],
    )
}

pub fn threads(json: &Value) -> Vec<String> {
    let keys = [
        "rank",
        "name",
        "count",
        "user_ns",
        "kernel_ns",
        "off_cpu_ns",
    ];
    rows(&json["samples"]["threads"], &keys)
}
