//! The key `samples` of `inspect --json`. `own` and `total` count samples, and a share is of all.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use scope_trace::SampleSource;
use scope_trace::ids::RegionId;
use serde_json::{Value, json};

use crate::analysis::numbers::{Numbers, View};
use crate::analysis::samples::{Label, Samples, Tally, ThreadUse};
use crate::run::Run;

/// `callees` asks for the tree, or for the named part of it.
pub(super) fn samples(
    numbers: &Numbers,
    samples: &Samples,
    view: &View,
    callees: Option<Option<&str>>,
) -> Value {
    let Numbers { run, profile, .. } = *numbers;
    let names = run.names();
    let functions = samples.shown_functions(run, view).into_iter().map(|row| {
        let function = names.function(row.function);
        json!({
            "name": function.name,
            "file": function.declared.map(|it| names.file(it.file)),
            "line": function.declared.map(|it| it.line),
            "library": function.library,
            "own": row.own.samples,
            "total": row.total.samples,
            "own_share": row.own.share(samples.all),
            "own_margin": row.own.margin(samples.all),
            "total_share": row.total.share(samples.all),
        })
    });
    let lines = samples
        .shown_lines(run, profile, view)
        .into_iter()
        .map(|row| {
            let callee = row.callee.map(|(function, tally)| {
            json!({"name": names.function(function).name, "total": tally.samples})
        });
            json!({
                "file": names.file(row.line.file),
                "line": row.line.line,
                "function": names.function(row.function).name,
                "region": row.group.map(|region| run.name_of(region)),
                "own": row.own.samples,
                "own_share": row.own.share(samples.all),
                "own_margin": row.own.margin(samples.all),
                "callee": callee,
            })
        });
    let sampler = run.ranks().iter().find_map(|rank| rank.sampler());
    let mut document = json!({
        "count": samples.all.samples,
        "lost": run.lost_samples(),
        "cut": samples.cut.samples,
        "source": sampler.map(|sampler| match sampler.source {
            SampleSource::Perf => "perf",
            SampleSource::Timer => "timer",
        }),
        "period_ns": sampler.map(|sampler| sampler.period_ns),
        "sampled_ns": samples.all.ns,
        "missed_ns": samples.missed_ns(run),
    });
    document["functions"] = functions.collect();
    document["lines"] = lines.collect();
    document["regions"] = regions(numbers, samples);
    document["threads"] = threads(run);
    if let Some(name) = callees {
        document["tree"] = tree(numbers, samples, view, name);
    }
    document
}

fn regions(numbers: &Numbers, samples: &Samples) -> Value {
    let Numbers { run, profile, .. } = *numbers;
    let mut rows = BTreeMap::<RegionId, (Tally, i64)>::new();
    for count in &samples.counts {
        if let Some(region) = count.region(profile).filter(|&region| run.shows(region)) {
            rows.entry(region).or_default().0 += count.tally;
        }
    }
    for (region, time) in samples.unsampled_regions(numbers, usize::MAX) {
        rows.entry(region).or_default().1 = time.whole_ns();
    }
    let row = |(region, (own, ns)): (RegionId, (Tally, i64))| json!({"name": run.name_of(region), "own": own.samples, "kernel_or_off_cpu_ns": ns});
    let mut rows = Vec::from_iter(rows);
    rows.sort_by_key(|&(region, figures)| (Reverse(figures), run.name_of(region)));
    rows.into_iter().map(row).collect()
}

fn threads(run: &Run) -> Value {
    let threads = run.ranks().iter().flat_map(|rank| {
        let sampled = rank
            .thread_ids()
            .zip(&rank.threads)
            .filter(|it| it.1.is_sampled());
        sampled.map(|(index, thread)| {
            let mut row = json!(ThreadUse::of(thread));
            row["rank"] = rank.id.into();
            row["name"] = rank.thread_label(index).into();
            row["count"] = thread.sampled.count.into();
            row
        })
    });
    threads.collect()
}

fn tree(numbers: &Numbers, samples: &Samples, view: &View, name: Option<&str>) -> Value {
    let mut ancestors = Vec::new();
    let rows = samples.shown_tree(numbers.run, numbers.profile, view, name);
    let rows = rows
        .into_iter()
        .enumerate()
        .map(|(index, (branch, depth))| {
            ancestors.truncate(depth);
            let parent = ancestors.last().copied();
            ancestors.push(index);
            json!({
                "name": branch.label.name(numbers.run),
                "kind": match branch.label {
                    Label::Region(_) => "region",
                    Label::Function(_) => "function",
                },
                "parent": parent,
                "own": branch.own.samples,
                "total": branch.total.samples,
            })
        });
    rows.collect()
}
