//! The part of the analysis that takes place in the pass over the calls.

use std::sync::Mutex;

use scope_trace::Message;
use scope_trace::ids::{FunctionId, RegionId};
use scope_trace::side::Beyond;

use super::gathered::Gathered;
use super::names::{Routine, activities};
use super::parties::Parties;
use super::thread::Surroundings;
use crate::analysis::pass::{Analysis, RankVisitor, locked, unlocked};
use crate::analysis::samples::Stacks;
use crate::error::Result;
use crate::run::{Rank, Run};

/// The analysis that gives [`Gathered`].
pub(crate) struct MessageReader<'a> {
    run: &'a Run,
    /// By region.
    routines: Vec<Option<Routine>>,
    activities: Vec<RegionId>,
    parties: Parties,
    /// Whether to keep what the threads did between their messages.
    keeps_work: bool,
    stacks: Mutex<Stacks>,
    gathered: Mutex<Gathered>,
}

impl<'a> MessageReader<'a> {
    /// `None` if the run has no single messages.
    pub(crate) fn new(run: &'a Run) -> Option<Self> {
        let reader = Self::of_messages_alone(run)?;
        if run.is_sampled() {
            // The first look-up must not come from inside the pass.
            run.names();
        }
        Some(Self {
            keeps_work: true,
            ..reader
        })
    }

    pub(super) fn of_messages_alone(run: &'a Run) -> Option<Self> {
        let has_messages = |rank: &Rank| rank.has::<Message>() || rank.has::<Beyond>();
        run.ranks().iter().any(has_messages).then(|| Self {
            run,
            routines: run.regions().iter().map(Routine::of).collect(),
            activities: activities(run),
            parties: Parties::of(run),
            keeps_work: false,
            stacks: Mutex::default(),
            gathered: Mutex::default(),
        })
    }

    pub(super) fn finish(self) -> (Parties, Gathered) {
        (self.parties, unlocked(self.gathered))
    }

    /// For each of a rank's stacks, the innermost function that is the program's own.
    fn functions(&self, rank: &Rank) -> Result<Vec<FunctionId>> {
        let Some(sampling) = rank.sampled_extras()?.and_then(|extras| extras.sampling) else {
            return Ok(Vec::new());
        };
        let mut stacks = locked(&self.stacks);
        let named = stacks.add(self.run.names(), rank, &sampling.frames);
        let function = |stack| {
            let stack = named.get(stack);
            let mut outwards = stacks.outwards(stack).map(|(_, frame)| frame.function);
            let own = outwards.find(|&function| stacks.is_programs(function));
            own.unwrap_or(stacks.frame(stack).function)
        };
        Ok((0..sampling.frames.len() as u32).map(function).collect())
    }
}

impl Analysis for MessageReader<'_> {
    fn begin<'a>(&'a self, rank: &'a Rank) -> Result<impl RankVisitor> {
        Ok(Surroundings {
            rank,
            routines: &self.routines,
            activities: &self.activities,
            parties: &self.parties,
            window_end: self.run.window().map(|_| rank.span().end),
            functions: self.keeps_work.then(|| self.functions(rank)).transpose()?,
            gathered: &self.gathered,
        })
    }
}
