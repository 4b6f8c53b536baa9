//! Joins the ranks under one list of scalars and one of paths.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::declared::{DEFAULT_SCALARS, Declared};
use super::path;
use super::rank::RankSteps;
use super::spool::Spool;
use crate::json::Table;

/// The frames of all ranks, under one list of scalars and one of paths.
#[derive(Debug)]
pub struct Steps {
    /// Empty if the run has none.
    pub run_id: String,
    pub(crate) metadata: Table,
    pub(super) scalars: Vec<String>,
    scalar_places: FxHashMap<String, usize>,
    pub(super) paths: Vec<String>,
    ranks: Vec<RankSteps>,
    pub(super) spool: Spool,
}

impl Steps {
    /// Joins ranks that were built in `spool`, each with what its application declared.
    pub fn new(spool: Spool, mut ranks: Vec<(RankSteps, Declared)>) -> Self {
        ranks.sort_by_key(|(steps, _)| steps.rank);
        let (mut run_id, mut metadata) = (String::new(), Table::new());
        let (mut scalars, mut known) = (Vec::new(), FxHashSet::default());
        let mut names = FxHashSet::default();

        for (steps, declared) in &ranks {
            let set = steps.names.iter().filter(|name| name.is_scalar);
            let own: Vec<&str> = match &declared.scalars {
                Some(list) => list.iter().map(String::as_str).collect(),
                None => (DEFAULT_SCALARS.into_iter().chain(set.map(|n| &*n.name))).collect(),
            };
            let new = own.into_iter().filter(|&name| known.insert(name));
            scalars.extend(new.map(str::to_owned));

            let timed = steps.names.iter().filter(|name| name.is_path);
            names.extend(timed.map(|name| name.name.as_str()));
            names.extend(steps.regions.iter().map(|(_, name)| name.as_str()));
            names.extend(declared.catalog());

            // The lowest rank that has a value decides.
            if run_id.is_empty() {
                run_id.clone_from(&declared.run_id);
            }
            for (key, value) in &declared.metadata {
                metadata.entry(key.clone()).or_insert_with(|| value.clone());
            }
        }

        let mut paths = BTreeSet::new();
        for name in names {
            paths.extend(path::with_ancestors(&path::clean(name)).map(str::to_owned));
        }
        Self {
            run_id,
            metadata,
            scalar_places: scalars.iter().cloned().zip(0..).collect(),
            scalars,
            paths: paths.into_iter().collect(),
            ranks: ranks.into_iter().map(|(steps, _)| steps).collect(),
            spool,
        }
    }

    /// The names of [`StepRow::scalars`](super::StepRow::scalars).
    pub fn scalars(&self) -> &[String] {
        &self.scalars
    }

    /// Where a name stands among the scalars.
    pub fn find_scalar(&self, name: &str) -> Option<usize> {
        self.scalar_places.get(name).copied()
    }

    /// The names of [`StepRow::times`](super::StepRow::times), in byte order. Every ancestor of a path is one too.
    pub fn paths(&self) -> &[String] {
        &self.paths
    }

    /// In ascending order.
    pub fn ranks(&self) -> &[RankSteps] {
        &self.ranks
    }

    /// Summed over ranks.
    pub fn total_frames(&self) -> usize {
        self.ranks.iter().map(|rank| rank.frames).sum()
    }
}
