//! The call paths of `folded` and `flamegraph`, each with its own time.
//!
//! A region keeps its measured time. Samples only divide its own time among the functions below it.

use rustc_hash::FxHashSet;
use scope_trace::table::plain;
use scope_trace::tree::Node;

use crate::analysis::profile::Profile;
use crate::analysis::samples::{Branch, Label, Samples};
use crate::error::Result;
use crate::output::sink;
use crate::run::Run;

/// Each line repeats its whole path, so a recursion takes space in the square of its depth.
const MAX_DEPTH: usize = 1024;
const UNSAMPLED: &str = "[kernel or off CPU]";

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
    let all = match &samples {
        None => of_regions(run, &profile),
        Some(samples) => {
            names.extend(run.names().functions().iter().map(|it| fit(&it.name)));
            names.push(fit(UNSAMPLED));
            with_functions(run, &profile, samples, names.len() - 1)
        }
    };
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
    Ok(Paths { names, rows })
}

/// A region that the filter hides has no time, and only leads to those below it.
fn own_ns(run: &Run, node: &Node) -> i64 {
    node.stats.exclusive_ns * i64::from(run.shows(node.region()))
}

fn of_regions(run: &Run, profile: &Profile) -> Vec<Path> {
    let paths = profile.costliest_first().into_iter().map(|(node, depth)| {
        let node = profile.node(node);
        Path {
            name: node.region().index(),
            depth,
            own_ns: own_ns(run, node),
        }
    });
    paths.collect()
}

fn with_functions(run: &Run, profile: &Profile, samples: &Samples, unsampled: usize) -> Vec<Path> {
    let branches = samples.tree(run, profile, |_| true);
    let (waits, outside_ns) = waits(run, profile, samples);
    let mut sampled = vec![0.0; waits.len()];
    for count in &samples.counts {
        if let Some(node) = count.node {
            sampled[node.index()] += count.tally.ns as f64;
        }
    }
    let mut own = Vec::from_iter(profile.nodes().iter().map(|node| own_ns(run, node)));
    // By chance, a region can have more samples than fit in its time. They then stand for less.
    let scale = |at: usize| (own[at] as f64 / (sampled[at] + waits[at]).max(1.0)).min(1.0);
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
        let mut name = fit(&region.name);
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
