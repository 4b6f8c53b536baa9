//! Time steps: how long each took, where their time went, and what made the slowest slow.
//!
//! A run can have as many steps as calls, so no region's time is kept for each of them. The steps'
//! lengths are looked at first. They tell which are the slowest and which are ordinary, and own
//! time is then added straight to the few sums that will be shown.
//!
//! | File | Job |
//! |---|---|
//! | `outline` | The steps' lengths |
//! | `tally` | Own time, by column of the chart, and in the ordinary and the slowest steps |
//! | `slowest` | Names the cause of a slow step |
//! | `of_region` | Feeds those from the calls of a region |
//! | `of_frames` | Feeds them from recorded frames, which also have scalars and times given by hand |
//! | `collect` | Every region's time in every step, as the frame export has it |

mod collect;
mod of_frames;
mod of_region;
mod outline;
mod series;
mod slowest;
mod tally;

use scope_trace::ids::RegionId;

pub(crate) use collect::collect;
pub(crate) use series::{Series, SlowStep, Step};

use self::collect::StepCollector;
use self::of_region::RegionSteps;
use crate::analysis::pass::{Analysis, RankVisitor};
use crate::error::Result;
use crate::run::{Rank, Run};

/// The analysis that gives a [`Series`].
pub(crate) struct StepWatcher<'a> {
    run: &'a Run,
    /// One of the two at most.
    source: (Option<RegionSteps<'a>>, Option<StepCollector<'a>>),
}

impl<'a> StepWatcher<'a> {
    /// The steps are the calls of `region`, or else the frames that the run recorded.
    pub(crate) fn new(run: &'a Run, region: Option<RegionId>) -> Result<Self> {
        let source = match region {
            Some(region) => (RegionSteps::new(run, region)?, None),
            None => (None, StepCollector::new(run, None)),
        };
        Ok(Self { run, source })
    }

    /// `None` if no rank had a step.
    pub(crate) fn into_series(self) -> Result<Option<Series>> {
        let (of_region, collector) = self.source;
        Ok(match collector.and_then(StepCollector::into_steps) {
            Some(steps) => Some(of_frames::series(self.run, &steps)?),
            None => of_region.map(RegionSteps::into_series),
        })
    }
}

impl Analysis for StepWatcher<'_> {
    fn begin<'a>(&'a self, rank: &'a Rank) -> Result<impl RankVisitor> {
        self.source.begin(rank)
    }
}
