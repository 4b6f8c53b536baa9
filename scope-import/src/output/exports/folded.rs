//! Folded stacks: for each call path, a line with its names and its own time in nanoseconds.

use rustc_hash::FxHashSet;
use scope_trace::ids::RegionId;
use scope_trace::table::plain;

use super::format::Out;
use crate::error::Result;
use crate::output::sink;
use crate::run::Run;

/// Each line repeats its whole path, so a recursion takes space in the square of its depth.
const MAX_DEPTH: usize = 1024;

pub(super) fn write(runs: &[Run], out: Out) -> Result<()> {
    for run in runs {
        let names = distinct_names(run, frame_name);
        let mut stack = match runs {
            [_] => String::new(),
            _ => frame_name(run.label()) + ";",
        };
        let mut lengths = vec![stack.len()];
        for (region, depth, own_ns) in paths(run)? {
            lengths.truncate(depth + 1);
            stack.truncate(lengths[depth]);
            stack += &names[region.index()];
            if own_ns > 0 {
                writeln!(out, "{stack} {own_ns}")?;
            }
            stack.push(';');
            lengths.push(stack.len());
        }
    }
    Ok(())
}

/// The last region, depth and own time of each call path, depth first.
pub(super) fn paths(run: &Run) -> Result<Vec<(RegionId, usize, i64)>> {
    let profile = run.profile()?;
    let mut paths: Vec<(RegionId, usize, i64)> = Vec::new();
    for (node, depth) in profile.costliest_first() {
        let node = profile.node(node);
        let own_ns = if run.shows(node.region()) {
            node.stats.exclusive_ns
        } else {
            0
        };
        match paths.last_mut() {
            Some((.., cut_ns)) if depth >= MAX_DEPTH => *cut_ns = cut_ns.saturating_add(own_ns),
            _ => paths.push((node.region(), depth, own_ns)),
        }
    }
    if paths.len() < profile.nodes().len() {
        sink::warn(&format!(
            "stacks are cut at {MAX_DEPTH} frames; the last frame has the time of the deeper ones"
        ));
    }
    Ok(paths)
}

/// A reader would merge two regions that came out with the same name, so the later gains a prime.
pub(super) fn distinct_names(run: &Run, frame_name: fn(&str) -> String) -> Vec<String> {
    let mut taken = FxHashSet::default();
    let names = run.regions().iter().map(|region| {
        let mut name = frame_name(&region.name);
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

/// The format has no escapes. `;` parts frames, `# ` starts a comment, and a number at the end of
/// a stack is taken for a second count.
fn frame_name(name: &str) -> String {
    let mut name = visible(name).trim().replace(';', ":");
    if name.starts_with("# ") {
        name.replace_range(1..2, "_");
    }
    match name.rsplit_once(char::is_whitespace) {
        Some((text, last)) if last.chars().all(|c| c.is_ascii_digit() || c == '.') => {
            format!("{text}_{last}")
        }
        _ if name == "#" => "#_".to_owned(),
        _ => name,
    }
}
