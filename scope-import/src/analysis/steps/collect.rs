//! Divides each region's time among the steps.

use std::sync::Mutex;

use scope_trace::Frames;
use scope_trace::ids::{RegionId, ThreadId};
use scope_trace::steps::{Declared, RankBuilder, RankSteps, Spool, Steps};
use scope_trace::tree::{FrameSplit, FrameTime};

use crate::analysis::pass::{self, Analysis, Maybe, RankVisitor, ThreadVisitor, locked, unlocked};
use crate::error::Result;
use crate::run::{Rank, Run};

/// The analysis that gives [`Steps`].
pub(super) struct StepCollector<'a> {
    run: &'a Run,
    /// The region whose calls are the steps, in place of any frames that were recorded.
    region: Option<RegionId>,
    spool: Spool,
    ranks: Mutex<Vec<(RankSteps, Declared)>>,
}

impl<'a> StepCollector<'a> {
    /// `None` if there are no steps to collect.
    pub(super) fn new(run: &'a Run, region: Option<RegionId>) -> Option<Self> {
        (region.is_some() || run.has_frames()).then(|| Self {
            run,
            region,
            spool: Spool::default(),
            ranks: Mutex::default(),
        })
    }

    /// `None` if no rank had a step.
    pub(super) fn into_steps(self) -> Option<Steps> {
        let mut ranks = unlocked(self.ranks);
        ranks.sort_by_key(|(steps, _)| steps.rank);
        Some(Steps::new(self.spool, ranks)).filter(|steps| steps.total_frames() > 0)
    }
}

/// The steps of a run that must have some, in a pass of their own.
pub(crate) fn collect(run: &Run, frame_region: Option<&str>) -> Result<Steps> {
    let region = frame_region.map(|name| run.require_region("--frame-region", name));
    let no_frames = || run.no_frames(frame_region);
    let collector = StepCollector::new(run, region.transpose()?).ok_or_else(no_frames)?;
    pass::read(run, &collector, drop)?;
    collector.into_steps().ok_or_else(no_frames)
}

impl Analysis for StepCollector<'_> {
    fn begin<'a>(&'a self, rank: &'a Rank) -> Result<impl RankVisitor> {
        let frames = rank.steps(self.region)?;
        let builder = RankBuilder::new(&self.spool, rank.id, &frames).into();
        Ok(RankCollector {
            all: self,
            rank,
            frames,
            builder,
        })
    }
}

struct RankCollector<'a> {
    all: &'a StepCollector<'a>,
    rank: &'a Rank,
    frames: Frames,
    builder: Mutex<RankBuilder<'a>>,
}

impl RankCollector<'_> {
    fn sink(&self) -> impl FnMut(FrameTime) {
        let mut builder = locked(&self.builder);
        move |piece| {
            let region = RegionId(piece.region);
            if self.all.run.shows(region) && self.all.run.is_recorded(region) {
                builder.add(piece);
            }
        }
    }
}

impl RankVisitor for RankCollector<'_> {
    fn visitor(&self, _: ThreadId) -> impl ThreadVisitor {
        Maybe(
            self.takes_turns()
                .then(|| FrameSplit::new(&self.frames.list, self.sink())),
        )
    }

    fn takes_turns(&self) -> bool {
        !self.frames.list.is_empty()
    }

    fn finish(self) -> Result<()> {
        if self.rank.is_summary() {
            self.rank
                .frame_times(&self.frames)?
                .into_iter()
                .for_each(self.sink());
        }
        let steps = unlocked(self.builder).finish(|region| self.all.run.name_of(RegionId(region)));
        let mut declared = Declared::from_metadata(&self.rank.metadata);
        if self.all.region.is_some() {
            declared = declared.with_default_scalars();
        }
        if let Some(ended) = self
            .all
            .run
            .ended()
            .filter(|_| self.all.run.was_cut_short())
        {
            declared
                .metadata
                .insert("scope_ended".to_owned(), ended.name().into());
        }
        if let Some(window) = self.all.run.window() {
            declared
                .metadata
                .insert("scope_window".to_owned(), window.into());
        }
        locked(&self.all.ranks).push((steps, declared));
        Ok(())
    }
}

impl<S: FnMut(FrameTime)> ThreadVisitor for FrameSplit<'_, S> {}
