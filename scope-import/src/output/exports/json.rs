//! A run's totals with all that is known of where they come from, and on request its calls.

use std::io::{self, Write};
use std::path::Path;

use scope_trace::tree::{Closed, Open, Stats};
use scope_trace::{Ended, Location};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::format::{Options, Out};
use super::stream::{self, Array, Sink};
use crate::analysis::counters::Counters;
use crate::analysis::links::Links;
use crate::analysis::numbers::Numbers;
use crate::analysis::profile::{Profile, with_callers};
use crate::error::Result;
use crate::output::json::counters::CounterKeys;
use crate::output::json::figures::Figures;
use crate::output::json::{open, usage};
use crate::output::sink;
use crate::run::Run;

/// Chains take space in the square of their depth. A deeper path has only its `parent` to follow.
const MAX_CHAIN: usize = 128;

pub(super) fn export(runs: &[Run], options: Options, path: &Path) -> Result<()> {
    sink::write(path, |out| write(runs, options.calls, out))
}

fn write(runs: &[Run], with_calls: bool, out: Out) -> Result<()> {
    if let [run] = runs {
        write_run(run, with_calls, out)?;
    } else {
        out.write_all(br#"{"version":1,"runs":"#)?;
        let mut array = Array::begin(out)?;
        runs.iter()
            .try_for_each(|run| write_run(run, with_calls, array.item()?))?;
        array.end()?;
        out.write_all(b"}")?;
    }
    Ok(writeln!(out)?)
}

fn write_run(run: &Run, with_calls: bool, out: &mut dyn Write) -> Result<()> {
    let profile = run.profile()?;
    out.write_all(br#"{"version":1"#)?;
    for (key, value) in [
        ("label", json!(run.label())),
        ("metadata", json!(run.metadata())),
        ("ranks", run.ranks().iter().map(|rank| rank.id).collect()),
        ("window", json!(run.window())),
        ("ended", json!(run.ended().map(Ended::name))),
        ("open", Value::from(open::calls(run))),
        ("wall_ns", json!(run.wall_ns())),
        ("summary", json!(run.is_summary())),
        ("dropped", json!(run.dropped())),
        ("processes", Value::from(usage::processes(run))),
        ("warnings", json!(run.warnings())),
    ] {
        write!(out, ",\n\"{key}\":{value}")?;
    }
    let rows = rows(run, &profile);
    write_regions(run, &profile, array("regions", out)?)?;
    write_tree(run, &profile, &rows, array("tree", out)?)?;
    write_threads(run, &profile, &rows, with_calls, array("threads", out)?)?;
    Ok(out.write_all(b"}")?)
}

fn array<'a>(key: &str, out: &'a mut dyn Write) -> io::Result<Array<'a>> {
    write!(out, ",\n\"{key}\":")?;
    Array::begin(out)
}

/// For each node, its index in the tree as written: the paths that are shown, and those above them.
fn rows(run: &Run, profile: &Profile) -> Vec<Option<u32>> {
    let mut indices = 0..;
    let is_shown = profile.nodes().iter().map(|node| run.shows(node.region()));
    with_callers(profile.nodes(), is_shown.collect())
        .into_iter()
        .map(|is_kept| if is_kept { indices.next() } else { None })
        .collect()
}

/// A row's own fields, and then the calls behind it.
#[derive(Serialize)]
struct Totals<T> {
    #[serde(flatten)]
    of: T,
    calls: u64,
    total_ns: i64,
    exclusive_ns: i64,
    min_ns: i64,
    max_ns: i64,
    #[serde(flatten)]
    counts: Map<String, Value>,
}

fn totals<T>(of: T, stats: &Stats, counts: Map<String, Value>) -> Totals<T> {
    let Stats {
        calls,
        total_ns,
        exclusive_ns,
        min_ns,
        max_ns,
        ..
    } = *stats;
    Totals {
        of,
        calls,
        total_ns,
        exclusive_ns,
        min_ns,
        max_ns,
        counts,
    }
}

fn location(at: &Location) -> Value {
    json!({
        "file": at.file,
        "line": at.line,
        "column": at.column,
        "end_line": at.end_line,
        "end_column": at.end_column,
        "span": format!("{at:#}"),
    })
}

fn write_regions(run: &Run, profile: &Profile, mut array: Array) -> io::Result<()> {
    #[derive(Serialize)]
    struct Region {
        #[serde(flatten)]
        fields: Value,
        #[serde(flatten)]
        figures: Figures,
    }
    let rows = Numbers::new(run, profile).regions();
    let keys = CounterKeys::new(Counters::new(run, profile));
    let counted = keys.counters.regions();
    for row in rows
        .iter()
        .filter(|row| run.shows(row.key) && run.is_recorded(row.key))
    {
        let (region, figures) = (row.key, row.into());
        let locations = &run.region(region).locations;
        let fields = json!({
            "name": run.name_of(region),
            "throttled": run.region(region).is_throttled,
            "file": locations.first().map(|at| &at.file),
            "line": locations.first().and_then(|at| at.line),
            "locations": Value::from_iter(locations.iter().map(location)),
        });
        array.push(&totals(
            Region { fields, figures },
            &row.sum,
            keys.of(counted.get(&region)),
        ))?;
    }
    array.end()
}

fn write_tree(
    run: &Run,
    profile: &Profile,
    rows: &[Option<u32>],
    mut array: Array,
) -> io::Result<()> {
    #[derive(Serialize)]
    struct CallPath<'a> {
        name: &'a str,
        parent: Option<u32>,
        chain: Option<Vec<&'a Value>>,
    }
    let links = run.regions().iter().map(
        |region| json!({"name": region.name, "location": region.locations.first().map(location)}),
    );
    let links = Vec::from_iter(links);
    let keys = CounterKeys::new(Counters::new(run, profile));
    let counted = keys.counters.paths();
    for (index, node) in profile
        .node_ids()
        .zip(profile.nodes())
        .filter(|&(i, _)| rows[i.index()].is_some())
    {
        let chain = profile
            .outwards(index)
            .map(|node| &links[node.region().index()]);
        let mut chain = Vec::from_iter(chain.take(MAX_CHAIN + 1));
        chain.reverse();
        let path = CallPath {
            name: run.name_of(node.region()),
            parent: node.parent().and_then(|parent| rows[parent.index()]),
            chain: (chain.len() <= MAX_CHAIN).then_some(chain),
        };
        array.push(&totals(path, &node.stats, keys.of(counted.get(&index))))?;
    }
    array.end()
}

fn write_threads(
    run: &Run,
    profile: &Profile,
    rows: &[Option<u32>],
    with_calls: bool,
    mut threads: Array,
) -> Result<()> {
    #[derive(Serialize)]
    struct Share {
        node: u32,
    }
    let _progress = run.progress("exporting");
    let origin = run.span().start;
    let keys = CounterKeys::new(Counters::new(run, profile));
    for (at, (rank, shares)) in run.ranks().iter().zip(&profile.ranks).enumerate() {
        let links = with_calls.then(|| Links::of(run, rank, run.infers_parents));
        let links = links.transpose()?.flatten();
        for (thread, (shares, nodes)) in rank
            .thread_ids()
            .zip(shares.threads.iter().zip(&shares.nodes))
        {
            let (out, name) = (threads.item()?, stream::quoted(&rank.thread_label(thread)));
            write!(
                out,
                r#"{{"rank":{},"thread":{thread},"name":{name}"#,
                rank.id
            )?;
            let mut paths = array("paths", out)?;
            let counted = keys.counters.paths_of_thread(at, thread);
            for (id, stats) in shares {
                if let Some(node) = rows[id.index()] {
                    paths.push(&totals(Share { node }, stats, keys.of(counted.get(id))))?;
                }
            }
            paths.end()?;
            if with_calls {
                let rows = nodes.iter().map(|&node| rows[node?.index()]).collect();
                let mut calls = Calls {
                    array: array("calls", out)?,
                    rows,
                    origin,
                };
                // The calls of a path are listed if it is in the tree, hidden or not.
                stream::walk_where(|_| true, links.as_ref(), rank, thread, &mut calls)?;
                calls.array.end()?;
            }
            out.write_all(b"}")?;
        }
    }
    Ok(threads.end()?)
}

struct Calls<'a> {
    array: Array<'a>,
    /// By the thread's own nodes.
    rows: Vec<Option<u32>>,
    origin: i64,
}

impl Sink for Calls<'_> {
    fn closed(&mut self, closed: &Closed, _: &[Open]) -> io::Result<()> {
        let Closed {
            call,
            node,
            exclusive_ns,
            ..
        } = closed;
        let Some(Some(node)) = self.rows.get(node.index()) else {
            return Ok(());
        };
        let (start, end) = (
            call.start.abs_diff(self.origin),
            call.end.abs_diff(self.origin),
        );
        write!(
            self.array.item()?,
            r#"{{"node":{node},"start_ns":{start},"end_ns":{end},"exclusive_ns":{exclusive_ns}}}"#
        )
    }
}
