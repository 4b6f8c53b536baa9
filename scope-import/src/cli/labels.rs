//! Gives each of several runs a label of its own.

use std::path::{self, Path, PathBuf};

use crate::run::Run;

/// Runs with the same label get their `paths` instead, from where those differ: `old/traces` and
/// `new/traces`. Only a path that is given twice needs a number.
pub(super) fn tell_apart(runs: &mut [Run], paths: &[&Path]) {
    let whole = |path: &&Path| path.canonicalize().or_else(|_| path::absolute(path));
    let paths = Vec::from_iter(paths.iter().map(|it| whole(it).unwrap_or(it.to_path_buf())));
    for group in namesakes(runs) {
        let parts = |run: usize| paths[run].components();
        let shared = |run| {
            parts(group[0])
                .zip(parts(run))
                .take_while(|(a, b)| a == b)
                .count()
        };
        let shortest = group
            .iter()
            .map(|&run| shared(run).min(parts(run).count() - 1));
        let shared = shortest.min().unwrap_or(0);
        if group.iter().any(|&run| paths[run] != paths[group[0]]) {
            for &run in &group {
                runs[run].label = PathBuf::from_iter(parts(run).skip(shared))
                    .display()
                    .to_string();
            }
        }
    }
    for run in namesakes(runs).concat() {
        runs[run].label += &format!(" ({})", run + 1);
    }
}

/// The indices of each set of runs that share a label.
fn namesakes(runs: &[Run]) -> Vec<Vec<usize>> {
    let mut order = Vec::from_iter(0..runs.len());
    order.sort_by_key(|&run| &runs[run].label);
    let groups = order.chunk_by(|&a, &b| runs[a].label == runs[b].label);
    groups.filter(|it| it.len() > 1).map(Vec::from).collect()
}
