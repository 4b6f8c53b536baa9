//! The lines that say which run this is: how large, and when, where and how it was made.

use std::collections::BTreeSet;
use std::io::{self, Write};

use scope_trace::Ended;
use scope_trace::table::{plain, units};

use crate::output::usage;
use crate::run::{INFERRED, Run};

pub(super) fn print(out: &mut dyn Write, run: &Run) -> io::Result<()> {
    let ranks = run.ranks().len();
    let threads = run.ranks().iter().flat_map(|rank| &rank.threads);
    let threads = threads
        .filter(|thread| thread.walked_calls() > 0 || thread.sampled.count > 0)
        .count();
    let sizes = [
        Some(units::counted(ranks as u64, "rank")),
        (threads > ranks).then(|| units::counted(threads as u64, "thread")),
        (run.call_count() > 0 || !run.is_sampled())
            .then(|| units::counted(run.call_count(), "call")),
        run.is_sampled()
            .then(|| units::counted(run.sample_count(), "sample")),
        (run.dropped() > 0).then(|| format!("{} more dropped", units::count(run.dropped()))),
        (run.wall_ns() > 0).then(|| format!("{} wall time", units::duration(run.wall_ns() as f64))),
    ];
    let sizes: Vec<_> = sizes.into_iter().flatten().collect();
    writeln!(out, "{}: {}", plain(run.label()), sizes.join(", "))?;

    let fact = |key| {
        run.metadata()
            .get(key)
            .filter(|value| !value.is_empty())
            .cloned()
    };
    let facts = [
        ("window", run.window().map(str::to_owned)),
        ("", staggering(run)),
        ("nesting", run.infers_parents.then(|| INFERRED.to_owned())),
        ("started", fact("timestamp")),
        ("ended", ending(run)),
        ("host", fact("host").map(|host| with_other_hosts(run, host))),
        ("directory", fact("directory")),
        ("command", fact("command")),
    ];
    let usage = usage::facts(run).into_iter().map(|it| (it.0, Some(it.1)));
    for (name, value) in facts.into_iter().chain(usage) {
        if let Some(value) = value {
            writeln!(out, "  {name:<10} {}", plain(&value))?;
        }
    }
    if run.is_empty() {
        writeln!(out, "\n{}", run.why_no_calls())?;
    }
    Ok(())
}

/// Says why the shares of a window add up to much less than 100%, if the ranks are the reason.
fn staggering(run: &Run) -> Option<String> {
    const NEARLY_ALL: f64 = 0.95;
    let (ns, run_ns) = (run.time_in_window()?, run.wall_ns() as f64);
    (run.ranks().len() > 1 && ns < NEARLY_ALL * run_ns).then(|| {
        let share = units::percent(ns, run_ns);
        format!("the average rank is in it for {share} of the run, which lasts while any rank is")
    })
}

fn ending(run: &Run) -> Option<String> {
    let meaning = match run.ended()? {
        Ended::Finished => "",
        Ended::Snapshot => ": saved while the program went on",
        Ended::Exit => ": saved as the program exited",
        Ended::Signal | Ended::Killed => ": this is only a part of the run",
    };
    Some(run.ending()? + meaning)
}

fn with_other_hosts(run: &Run, host: String) -> String {
    let hosts = run
        .ranks()
        .iter()
        .filter_map(|rank| rank.metadata.get("host"));
    match hosts
        .filter(|&other| *other != host)
        .collect::<BTreeSet<_>>()
        .len()
    {
        0 => host,
        others => format!("{host} and {}", units::counted(others as u64, "other")),
    }
}
