//! Finds what the analysis names among the report's regions and call paths.

use scope_trace::ids::{NodeId, RegionId};

use super::data::Named;
use crate::analysis::findings::{Subject, shown};
use crate::analysis::mpi::outside;
use crate::output::report::selection::Selection;

#[derive(Clone, Copy)]
pub struct Names<'a> {
    pub subject: &'a Subject<'a>,
    pub selection: &'a Selection,
}

impl Names<'_> {
    pub fn of_region(self, region: RegionId) -> Named {
        Named {
            name: shown(self.subject.run.name_of(region)),
            region: self.selection.region(region),
            path: None,
        }
    }

    pub fn of_path(self, node: NodeId) -> Named {
        let named = self.of_region(self.subject.profile.node(node).region());
        Named {
            path: named.region.and_then(|_| self.selection.path(node)),
            ..named
        }
    }

    /// `None` is the work outside all regions.
    pub fn of_work(self, name: Option<&str>) -> Named {
        let run = self.subject.run;
        let region = name.and_then(|name| run.region_named(name));
        Named {
            name: shown(name.unwrap_or(outside(run))),
            region: region.and_then(|region| self.selection.region(region)),
            path: None,
        }
    }

    /// Whether the filter lets the last region of a call path through.
    pub fn shows(self, node: NodeId) -> bool {
        let Subject { run, profile, .. } = self.subject;
        run.shows(profile.node(node).region())
    }
}
