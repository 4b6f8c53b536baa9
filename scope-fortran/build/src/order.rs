//! The order in which sources can be compiled.

use std::collections::HashMap;

use crate::error::Cause;
use crate::scan::Source;

/// Groups the sources' indices so that each group needs only the modules of earlier groups.
pub(crate) fn waves(sources: &[Source]) -> Result<Vec<Vec<usize>>, Cause> {
    let needs = needs(sources)?;
    let mut done = vec![false; sources.len()];
    let mut waves = Vec::new();
    while let Some(waiting) = done.iter().position(|done| !done) {
        let wave: Vec<usize> = (waiting..sources.len())
            .filter(|&index| !done[index] && needs[index].iter().all(|&other| done[other]))
            .collect();
        if wave.is_empty() {
            let files = cycle(waiting, &needs, &done).into_iter();
            let names: Vec<_> = files.map(|i| sources[i].path.to_string_lossy()).collect();
            return Err(Cause::Cycle(names.join(" -> ")));
        }
        for &index in &wave {
            done[index] = true;
        }
        waves.push(wave);
    }
    Ok(waves)
}

/// For each source, the others that define what it uses. Modules from elsewhere do not count.
fn needs(sources: &[Source]) -> Result<Vec<Vec<usize>>, Cause> {
    let mut homes = HashMap::new();
    for (index, source) in sources.iter().enumerate() {
        for name in &source.defines {
            if let Some(first) = homes.insert(name, index).filter(|&first| first != index) {
                return Err(Cause::DefinedTwice {
                    name: name.clone(),
                    first: sources[first].path.clone(),
                    second: source.path.clone(),
                });
            }
        }
    }
    let needs_of = |(index, source): (usize, &Source)| {
        let homes = source.uses.iter().filter_map(|name| homes.get(name));
        homes.copied().filter(|&home| home != index).collect()
    };
    Ok(sources.iter().enumerate().map(needs_of).collect())
}

/// Follows unmet needs from `start` until a source comes up again, and returns that loop alone.
fn cycle(start: usize, needs: &[Vec<usize>], done: &[bool]) -> Vec<usize> {
    let mut path = vec![start];
    while let Some(&next) = needs[path[path.len() - 1]].iter().find(|&&i| !done[i]) {
        let seen = path.iter().position(|&index| index == next);
        path.push(next);
        if let Some(seen) = seen {
            return path.split_off(seen);
        }
    }
    path
}

#[cfg(test)]
mod tests {
    use super::*;

    fn source(name: &str, uses: &[&str]) -> Source {
        Source {
            path: format!("{name}.f90").into(),
            defines: vec![name.to_owned()],
            uses: uses.iter().map(ToString::to_string).collect(),
            reads: Vec::new(),
        }
    }

    #[test]
    fn independent_sources_share_a_wave_after_what_they_use() {
        let sources = [
            source("top", &["left", "right", "top"]),
            source("left", &["base", "mpi"]),
            source("right", &["base"]),
            source("base", &[]),
        ];
        assert_eq!(waves(&sources).unwrap(), [vec![3], vec![1, 2], vec![0]]);
    }

    #[test]
    fn a_cycle_is_named_without_the_sources_that_only_wait_for_it() {
        let sources = [
            source("app", &["a"]),
            source("a", &["b"]),
            source("b", &["a"]),
        ];
        let message = waves(&sources).unwrap_err().to_string();
        assert!(message.ends_with(": a.f90 -> b.f90 -> a.f90"), "{message}");
    }

    #[test]
    fn a_module_defined_twice_names_both_files() {
        let mut copy = source("grid", &[]);
        copy.path = "old.f90".into();
        let message = waves(&[source("grid", &[]), copy]).unwrap_err().to_string();
        assert_eq!(
            message,
            "module `grid` is defined in both grid.f90 and old.f90"
        );
    }
}
