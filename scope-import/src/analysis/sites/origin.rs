//! Names the code that an MPI call came from.

use scope_trace::ids::FunctionId;
use scope_trace::names::SourceLine;

use crate::run::{Rank, Run};

/// A place in the program. It is the same on every rank, wherever each has loaded its code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Origin {
    /// The innermost, where functions were inlined.
    pub function: FunctionId,
    pub line: Option<SourceLine>,
    /// The address in its file, for code that has no name to tell it from the rest.
    pub offset: Option<u64>,
}

impl Origin {
    pub(crate) fn of(run: &Run, rank: &Rank, address: u64) -> Option<Self> {
        let names = run.names();
        let place = names.of(rank).at_address(address).last()?;
        let is_named = names.function(place.function).is_named;
        Some(Self {
            function: place.function,
            line: place.line,
            offset: names.of(rank).offset_of(address).filter(|_| !is_named),
        })
    }

    /// Such as `solver::sweep`, or `[app]+0x11a0`.
    pub(crate) fn name(&self, run: &Run) -> String {
        let name = &run.names().function(self.function).name;
        match self.offset {
            Some(offset) => format!("{name}+{offset:#x}"),
            None => name.clone(),
        }
    }

    /// Such as `solver::sweep (solver.f90:12)`.
    pub(crate) fn words(&self, run: &Run) -> String {
        match self.line {
            Some(line) => format!("{} ({})", self.name(run), run.names().brief(line)),
            None => self.name(run),
        }
    }
}
