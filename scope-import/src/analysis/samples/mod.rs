//! Which functions and lines the samples were in, and in which region.
//!
//! A sample is an address with its callers, taken once in each period of a thread's time in user
//! code. So every figure here is an estimate, and its base is all the samples and not the run.
//!
//! | Step | File |
//! |---|---|
//! | Give each sample the call that was open | `join`, `count` |
//! | Turn addresses into functions and lines, without the frames that say nothing | `stacks`, `owner` |
//! | Add up by function and by line | `hot`, `shown` |
//! | Continue the regions' call paths into functions | `tree`, `teams` |
//! | Account for the time that no sample can see | `unsampled` |

mod count;
mod hot;
mod join;
mod model;
mod owner;
mod shown;
mod stacks;
mod tally;
mod teams;
mod tree;
mod unsampled;

pub(crate) use count::SampleCounter;
pub(crate) use hot::LineRow;
pub(crate) use join::Join;
pub(crate) use model::{Count, Samples};
pub(crate) use stacks::{RankStacks, Stacks};
pub(crate) use tally::Tally;
pub(crate) use teams::{Estimate, MOST_TEAMS, Sampled, Spent};
pub(crate) use tree::{Branch, Label};
pub(crate) use unsampled::{ThreadUse, busy_teams, scale_into, team_times};
