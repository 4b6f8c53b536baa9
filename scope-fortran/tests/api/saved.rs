//! The trace that a test program left.

use std::fs::File;
use std::path::Path;

use scope_tests::Scratch;
use scope_trace::{Extras, spt, spx};

/// The files of the prefix `t` and rank 0.
pub struct Saved {
    trace: Vec<u8>,
    index: spt::Index,
    pub extras: Extras,
}

impl Saved {
    pub fn read(directory: &Scratch) -> Self {
        let trace = std::fs::read(directory.join("t_rank00000.spt")).unwrap();
        let index = spt::read_index(std::io::Cursor::new(&trace), trace.len() as u64).unwrap();
        let extras = File::open(directory.join("t_rank00000.spx")).unwrap();
        let extras = spx::read(extras).unwrap().extras;
        Self {
            trace,
            index,
            extras,
        }
    }

    fn entry(&self, name: &str) -> Option<&spt::Entry> {
        self.index
            .regions
            .iter()
            .find(|entry| entry.name == name.as_bytes())
    }

    pub fn calls(&self, name: &str) -> u64 {
        let trees = self.extras.summary.iter().flat_map(|it| &it.trees);
        let is_its = |region: u32| self.extras.regions[region as usize].name == name;
        let nodes = trees.flatten().filter(|node| is_its(node.region));
        let summed = nodes.map(|node| node.stats.calls).sum();
        self.entry(name).map_or(summed, |entry| entry.calls)
    }

    /// Whether the first call of each region lies within the first call of the one before.
    pub fn nests(&self, names: &[&str]) -> bool {
        let time = |at: u64| i64::from_ne_bytes(*self.trace[at as usize..].first_chunk().unwrap());
        let columns = names.iter().map(|name| self.entry(name).unwrap().columns);
        let starts = columns.clone().map(|columns| time(columns.starts));
        starts
            .chain(columns.rev().map(|columns| time(columns.ends)))
            .is_sorted()
    }

    /// The region's locations, as `file:line-line` without the directory.
    pub fn locations(&self, name: &str) -> Vec<String> {
        let region = self
            .extras
            .regions
            .iter()
            .find(|region| region.name == name);
        let locations = region.unwrap().locations.iter();
        let short = |text: String| Path::new(&text).file_name().unwrap().display().to_string();
        locations
            .map(|location| short(format!("{location:#}")))
            .collect()
    }
}
