//! Each thread's calls over time, at the level of detail that a budget allows.

mod block;
mod lanes;
mod reducer;

pub(crate) use block::{Block, NO_REGION};
pub(crate) use lanes::{Detail, LaneReducer, RankLanes};
pub(crate) use reducer::Rows;
