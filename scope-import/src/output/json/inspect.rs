//! `inspect --json`. Keys may be added to version 1, but none changes its meaning.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use scope_trace::Ended;
use scope_trace::ids::NodeId;
use serde::Serialize;
use serde_json::{Map, Value};

use super::counters::CounterKeys;
use super::figures::Figures;
use super::open;
use super::samples::samples;
use super::sections::sections;
use crate::analysis::counters::{Counted, Counters};
use crate::analysis::examination::Examination;
use crate::analysis::numbers::{Numbers, Row, Threads, View};
use crate::analysis::profile::{Durations, PERCENTILES, futures};

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    label: &'a str,
    ranks: Vec<u32>,
    warnings: Vec<String>,
    /// Only the keys that mean the same in every input.
    metadata: BTreeMap<&'a str, &'a str>,
    window: Option<&'a str>,
    ended: Option<&'static str>,
    open: Vec<Value>,
    wall_ns: i64,
    dropped: u64,
    regions: Vec<Region<'a>>,
    tree: Vec<Path<'a>>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    nesting_inferred: bool,
    teams: Vec<Team<'a>>,
    threads: Vec<Thread<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    samples: Option<Value>,
    #[serde(flatten)]
    more: Map<String, Value>,
}

#[derive(Serialize)]
struct Sums {
    calls: u64,
    total_ns: i64,
    exclusive_ns: i64,
    #[serde(flatten)]
    figures: Figures,
}

impl<K> From<&Row<K>> for Sums {
    fn from(row: &Row<K>) -> Self {
        Self {
            calls: row.sum.calls,
            total_ns: row.sum.total_ns,
            exclusive_ns: row.sum.exclusive_ns,
            figures: row.into(),
        }
    }
}

#[derive(Serialize)]
struct Region<'a> {
    name: &'a str,
    file: Option<&'a str>,
    line: Option<u32>,
    #[serde(flatten)]
    sums: Sums,
    min_ns: i64,
    max_ns: i64,
    #[serde(flatten)]
    percentiles: Option<Percentiles>,
    locations: Vec<String>,
    /// Whether its later calls were not recorded.
    throttled: bool,
    #[serde(flatten)]
    futures: Option<Futures>,
    #[serde(flatten)]
    counts: Map<String, Value>,
}

#[derive(Serialize)]
struct Percentiles {
    p50_ns: i64,
    p95_ns: i64,
    p99_ns: i64,
}

#[derive(Serialize)]
struct Futures {
    invocations: u64,
    cancelled: u64,
    wall_ns: i64,
}

#[derive(Serialize)]
struct Path<'a> {
    name: &'a str,
    parent: Option<usize>,
    /// Whether some thread has a call open on this path. The sums are of completed calls.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    open: bool,
    #[serde(flatten)]
    sums: Sums,
    #[serde(flatten)]
    counts: Map<String, Value>,
}

#[derive(Serialize)]
struct Team<'a> {
    name: &'a str,
    /// That of an only team would repeat the run's.
    #[serde(skip_serializing_if = "Option::is_none")]
    tree: Option<Vec<Path<'a>>>,
}

#[derive(Serialize)]
struct Thread<'a> {
    rank: u32,
    name: String,
    calls: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    tree: Option<Vec<Path<'a>>>,
}

/// `callees` asks for the tree of sampled functions, or for the named part of it.
pub(crate) fn write(
    out: &mut dyn Write,
    examination: &Examination,
    view: &View,
    callees: Option<Option<&str>>,
) -> io::Result<()> {
    let Examination {
        run,
        profile,
        durations,
        ..
    } = examination;
    let metadata = ["command", "directory", "host", "timestamp"].into_iter();
    let regions = regions(&Numbers::new(run, profile), durations, view);
    // A program that reads this looks a path up by its names, so those carry no mark.
    let (completed, moved) = profile.of_completed_calls(run);
    let nodes = profile.nodes().iter().zip(moved);
    let open = &BTreeSet::from_iter(
        nodes
            .filter(|it| !run.is_recorded(it.0.region()))
            .map(|it| it.1),
    );
    let numbers = &Numbers::new(run, &completed);
    let trees = Vec::from_iter(numbers.trees());
    let keys = &CounterKeys::new(Counters::new(run, &completed));
    let teams = trees.iter().map(|&index| Team {
        name: &numbers.teams[index].title,
        tree: (trees.len() > 1).then(|| {
            let counted = keys.counters.paths_of_team(numbers, index);
            paths(numbers, &numbers.paths(index), (keys, &counted), open, view)
        }),
    });
    let document = Document {
        version: 1,
        label: run.label(),
        ranks: run.ranks().iter().map(|rank| rank.id).collect(),
        warnings: run.warnings(),
        metadata: metadata
            .filter_map(|key| Some((key, run.metadata().get(key)?.as_str())))
            .collect(),
        window: run.window(),
        ended: run.ended().map(Ended::name),
        open: open::calls(run),
        wall_ns: run.wall_ns(),
        dropped: run.dropped(),
        regions,
        tree: paths(
            numbers,
            &numbers.merged_paths(),
            (keys, &keys.counters.paths()),
            open,
            view,
        ),
        nesting_inferred: run.infers_parents,
        teams: teams.collect(),
        threads: threads(numbers, keys, open, view),
        samples: examination
            .samples
            .as_ref()
            .map(|it| samples(numbers, it, view, callees)),
        more: sections(examination, view),
    };
    serde_json::to_writer_pretty(&mut *out, &document)?;
    writeln!(out)
}

fn regions<'a>(numbers: &Numbers<'a>, durations: &Durations, view: &View) -> Vec<Region<'a>> {
    let run = numbers.run;
    let (rows, futures) = (view.regions(run, numbers.regions()), futures(run));
    let keys = CounterKeys::new(Counters::new(run, numbers.profile));
    let counted = keys.counters.regions();
    let region = |row @ Row { key: id, sum, .. }| {
        let histogram = durations.histogram(id);
        let percentiles =
            match PERCENTILES.map(|p| Some(histogram.percentile(p, &sum)?.round() as i64)) {
                [Some(p50_ns), Some(p95_ns), Some(p99_ns)] => Some(Percentiles {
                    p50_ns,
                    p95_ns,
                    p99_ns,
                }),
                _ => None,
            };
        let locations = run.region(id).locations.iter();
        Region {
            name: run.name_of(id),
            file: run.location_of(id).map(|at| at.file.as_str()),
            line: run.location_of(id).and_then(|at| at.line),
            sums: (&row).into(),
            min_ns: sum.min_ns,
            max_ns: sum.max_ns,
            percentiles,
            locations: locations.map(|at| format!("{at:#}")).collect(),
            counts: keys.of(counted.get(&id)),
            throttled: run.region(id).is_throttled,
            futures: futures.get(&id).map(|futures| Futures {
                invocations: futures.count,
                cancelled: futures.cancelled,
                wall_ns: futures.wall_ns,
            }),
        }
    };
    rows.into_iter()
        .filter(|row| run.is_recorded(row.key))
        .map(region)
        .collect()
}

fn paths<'a>(
    numbers: &Numbers<'a>,
    rows: &[Row<NodeId>],
    (keys, counted): (&CounterKeys, &Counted<NodeId>),
    open: &BTreeSet<NodeId>,
    view: &View,
) -> Vec<Path<'a>> {
    let Numbers { run, profile, .. } = *numbers;
    let mut ancestors = Vec::new();
    let path = |(index, (row, depth)): (usize, (&Row<NodeId>, usize))| {
        ancestors.truncate(depth);
        let parent = ancestors.last().copied();
        ancestors.push(index);
        let name = run.name_of(profile.node(row.key).region());
        Path {
            name,
            parent,
            open: open.contains(&row.key),
            sums: row.into(),
            counts: keys.of(counted.get(&row.key)),
        }
    };
    view.paths(run, profile, rows)
        .into_iter()
        .enumerate()
        .map(path)
        .collect()
}

fn threads<'a>(
    numbers: &Numbers<'a>,
    keys: &CounterKeys,
    open: &BTreeSet<NodeId>,
    view: &View,
) -> Vec<Thread<'a>> {
    let Numbers { run, profile, .. } = *numbers;
    let mut threads = Vec::new();
    for (at, (rank, shares)) in run.ranks().iter().zip(&profile.ranks).enumerate() {
        for (index, _) in rank
            .thread_ids()
            .zip(&shares.threads)
            .filter(|(_, s)| !s.is_empty())
        {
            threads.push(Thread {
                rank: rank.id,
                name: rank.thread_label(index),
                calls: rank.thread(index).call_count(),
                tree: (view.threads == Threads::Each).then(|| {
                    let counted = keys.counters.paths_of_thread(at, index);
                    paths(
                        numbers,
                        &numbers.paths_of_thread(at, index),
                        (keys, &counted),
                        open,
                        view,
                    )
                }),
            });
        }
    }
    threads
}
