//! The call paths of `folded` and `flamegraph`, each with its own time.
//!
//! A region keeps its measured time. Samples only divide its own time among the functions below it.
//! The threads that worked for a call count with their mean, so that they fit in it.

use rustc_hash::FxHashSet;
use scope_trace::table::plain;

use crate::analysis::counters::Counters;
use crate::analysis::profile::{Profile, Spent};
use crate::analysis::samples::{Branch, Label, Samples, scale_into};
use crate::error::Result;
use crate::output::sink;
use crate::run::Run;

/// Each line repeats its whole path, so a recursion takes space in the square of its depth.
const MAX_DEPTH: usize = 1024;
const UNSAMPLED: &str = "[kernel or off CPU]";
const WAITING: &str = "[waiting for threads]";

pub(super) struct Paths {
    pub names: Vec<String>,
    /// Depth first.
    pub rows: Vec<Path>,
}

pub(super) struct Path {
    /// Of its last region or function, in [`Paths::names`].
    pub name: usize,
    pub depth: usize,
    pub own_ns: i64,
}

/// `fit` makes a name fit the format.
pub(super) fn of(run: &Run, fit: fn(&str) -> String) -> Result<Paths> {
    let (profile, samples) = run.profile_and_samples()?;
    let mut names = region_names(run, fit);
    let mut spent = profile.spent();
    for (node, spent) in profile.nodes().iter().zip(&mut spent) {
        // A region that the filter hides has no time, and only leads to those below it.
        if !run.shows(node.region()) {
            *spent = Spent::default();
        }
    }
    let all = match &samples {
        None => of_regions(&profile, &spent, names.len()),
        Some(samples) => {
            names.extend(run.names().functions().iter().map(|it| fit(&it.name)));
            names.push(fit(UNSAMPLED));
            with_functions(run, &profile, &spent, samples, names.len() - 1)
        }
    };
    names.push(fit(WAITING));
    Ok(within_depth(names, all))
}

/// With a counter's own counts in place of the times.
pub(super) fn of_counter(run: &Run, counter: &str, fit: fn(&str) -> String) -> Result<Paths> {
    run.require_counter(counter)?;
    let profile = run.profile()?;
    let counters = Counters::new(run, &profile);
    let (counted, at) = (counters.paths(), counters.place_of(counter));
    let mut is_short = false;
    let paths = profile.costliest_first().into_iter().map(|(node, depth)| {
        let region = profile.node(node).region();
        let pairs = counted.get(&node).filter(|_| run.shows(region));
        let own = pairs
            .zip(at)
            .map(|(pairs, at)| pairs[at].own)
            .unwrap_or_default();
        is_short |= own.is_short;
        Path {
            name: region.index(),
            depth,
            own_ns: own.sum.unwrap_or(0).try_into().unwrap_or(i64::MAX),
        }
    });
    let paths = paths.collect();
    if is_short {
        sink::warn("some calls were not counted, so their stacks' counts are too low");
    }
    Ok(within_depth(region_names(run, fit), paths))
}

fn within_depth(names: Vec<String>, all: Vec<Path>) -> Paths {
    let (count, mut rows) = (all.len(), Vec::<Path>::new());
    for path in all {
        match rows.last_mut() {
            Some(last) if path.depth >= MAX_DEPTH => {
                last.own_ns = last.own_ns.saturating_add(path.own_ns);
            }
            _ => rows.push(path),
        }
    }
    if rows.len() < count {
        sink::warn(&format!(
            "stacks are cut at {MAX_DEPTH} frames; the last frame has the time of the deeper ones"
        ));
    }
    Paths { names, rows }
}

/// `waiting` is the name of [`WAITING`].
fn of_regions(profile: &Profile, spent: &[Spent], waiting: usize) -> Vec<Path> {
    let mut paths = Vec::new();
    for (node, depth) in profile.costliest_first() {
        let Spent {
            own_ns, idle_ns, ..
        } = spent[node.index()];
        let name = profile.node(node).region().index();
        paths.push(Path {
            name,
            depth,
            own_ns,
        });
        paths.extend((idle_ns > 0).then_some(Path {
            name: waiting,
            depth: depth + 1,
            own_ns: idle_ns,
        }));
    }
    paths
}

/// `unsampled` is the name of [`UNSAMPLED`], and that of [`WAITING`] follows it.
fn with_functions(
    run: &Run,
    profile: &Profile,
    spent: &[Spent],
    samples: &Samples,
    unsampled: usize,
) -> Vec<Path> {
    let branches = samples.tree(run, profile, |_| true);
    let (waits, outside_ns) = waits(run, profile, samples);
    let mut sampled = vec![0.0; waits.len()];
    for count in &samples.counts {
        if let Some(node) = count.node {
            sampled[node.index()] += count.tally.ns as f64;
        }
    }
    let mut own = Vec::from_iter(spent.iter().map(|it| it.own_ns));
    let scale = |at: usize| {
        let measured = spent[at].own_thread_ns as f64;
        scale_into(own[at] as f64, sampled[at] + waits[at], measured)
    };
    let mut scales = Vec::from_iter((0..own.len()).map(scale));
    let mut nodes = Vec::from_iter((0..own.len()).map(Some));
    for branch in &branches[own.len()..] {
        let (scale, node) = branch
            .parent
            .map_or((1.0, None), |it| (scales[it], nodes[it]));
        let ns = (branch.own.ns as f64 * scale) as i64;
        if let Some(node) = node {
            own[node] -= ns;
        }
        scales.push(scale);
        nodes.push(node);
        own.push(ns);
    }

    let mut paths = Vec::new();
    let mut push = |name, depth, own_ns| {
        paths.push(Path {
            name,
            depth,
            own_ns,
        })
    };
    for (at, depth) in Branch::depth_first(&branches) {
        match branches[at].label {
            Label::Function(it) => push(run.regions().len() + it.index(), depth, own[at]),
            Label::Region(region) => {
                let wait_ns = (waits[at] * scales[at]) as i64;
                push(region.index(), depth, own[at] - wait_ns);
                push(unsampled, depth + 1, wait_ns);
                push(unsampled + 1, depth + 1, spent[at].idle_ns);
            }
        }
    }
    push(unsampled, 0, outside_ns);
    paths
}

/// The time in the kernel or off the CPU in each node, and outside all. There, only main threads
/// count, or a library's idle helpers would fill the picture.
fn waits(run: &Run, profile: &Profile, samples: &Samples) -> (Vec<f64>, i64) {
    let (mut waits, mut outside_ns) = (vec![0.0; profile.nodes().len()], 0_i64);
    for (index, rank) in run.ranks().iter().enumerate() {
        for thread in rank.thread_ids() {
            for (node, ns) in samples.unsampled(run, profile, index, thread) {
                match node {
                    Some(node) => waits[node.index()] += ns as f64,
                    None if rank.thread(thread).is_main => {
                        outside_ns = outside_ns.saturating_add(ns)
                    }
                    None => {}
                }
            }
        }
    }
    (waits, outside_ns)
}

/// A reader would merge two regions that came out with the same name, so the later gains a prime.
fn region_names(run: &Run, fit: fn(&str) -> String) -> Vec<String> {
    let mut taken = FxHashSet::default();
    let names = run.regions().iter().map(|region| {
        let mut name = fit(&region.title());
        while !taken.insert(name.clone()) {
            name.push('\'');
        }
        name
    });
    names.collect()
}

/// `name` with nothing that a terminal acts on, and never empty.
pub(super) fn visible(name: &str) -> String {
    match name.trim() {
        "" => format!("{name:?}"),
        _ => plain(name).into_owned(),
    }
}
