//! A trace as its files hold it, with nesting worked out apart from the library's own analysis.

use std::collections::BTreeMap;
use std::fs;
use std::io::Cursor;

use scope_tests::Scratch;
use scope_trace::{Extras, Invocations, RegionInfo, spt, spx};

pub struct Trace {
    /// By thread, then by start.
    pub calls: Vec<Call>,
    pub extras: Extras,
}

#[derive(Debug)]
pub struct Call {
    pub name: String,
    pub thread: usize,
    pub start: i64,
    pub end: i64,
}

impl Trace {
    /// Reads what rank 0 wrote under the prefix `run`.
    pub fn read(directory: &Scratch) -> Self {
        let read = |name| fs::read(directory.join(name)).expect(name);
        let (bytes, companion) = (read("run_rank00000.spt"), read("run_rank00000.spx"));
        let index = spt::read_index(Cursor::new(&bytes), bytes.len() as u64).unwrap();
        let extras = spx::read(Cursor::new(companion)).unwrap().extras;

        let time = |column: u64, call: u64| {
            i64::from_ne_bytes(*bytes[(column + 8 * call) as usize..].first_chunk().unwrap())
        };
        let mut threads = extras
            .slices
            .iter()
            .flat_map(|s| (0..s.calls).map(|_| s.thread));
        let mut calls = Vec::new();
        for region in &index.regions {
            calls.extend((0..region.calls).map(|call| Call {
                name: String::from_utf8(region.name.clone()).unwrap(),
                thread: threads.next().unwrap() as usize,
                start: time(region.columns.starts, call),
                end: time(region.columns.ends, call),
            }));
        }
        assert!(calls.iter().all(|call| call.start <= call.end));
        calls.sort_by_key(|call| (call.thread, call.start));
        Self { calls, extras }
    }

    pub fn calls_of<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Call> {
        self.calls.iter().filter(move |call| call.name == name)
    }

    /// The name of each call, in order.
    pub fn names(&self) -> Vec<&str> {
        self.calls.iter().map(|call| call.name.as_str()).collect()
    }

    #[track_caller]
    pub fn only(&self, name: &'static str) -> &Call {
        let calls: Vec<_> = self.calls_of(name).collect();
        assert_eq!(calls.len(), 1, "{name} in {:?}", self.names());
        calls[0]
    }

    #[track_caller]
    pub fn region(&self, name: &str) -> &RegionInfo {
        self.extras
            .regions
            .iter()
            .find(|region| region.name == name)
            .expect(name)
    }

    /// Each location of a region, as `file:line:col-line:col`.
    #[track_caller]
    pub fn locations(&self, name: &str) -> Vec<String> {
        self.region(name)
            .locations
            .iter()
            .map(|location| format!("{location:#}"))
            .collect()
    }

    #[track_caller]
    pub fn invocations(&self, name: &str) -> Invocations {
        let is_named = |i: &&Invocations| self.extras.regions[i.region as usize].name == name;
        *self
            .extras
            .totals
            .invocations
            .iter()
            .find(is_named)
            .expect(name)
    }

    /// One `outer > inner xCOUNT` for each call path, sorted. Panics if two calls cross.
    #[track_caller]
    pub fn tree(&self) -> Vec<String> {
        let mut counts = BTreeMap::<Vec<&str>, u64>::new();
        let mut open = Vec::<&Call>::new();
        for call in &self.calls {
            open.retain(|outer| outer.thread == call.thread && outer.end > call.start);
            assert!(
                open.iter().all(|outer| outer.end > call.end),
                "{call:?} crosses {open:?}"
            );
            open.push(call);
            *counts
                .entry(open.iter().map(|call| call.name.as_str()).collect())
                .or_default() += 1;
        }
        counts
            .iter()
            .map(|(path, count)| format!("{} x{count}", path.join(" > ")))
            .collect()
    }
}
