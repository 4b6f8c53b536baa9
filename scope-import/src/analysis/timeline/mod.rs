//! Each thread's calls over time, at the level of detail that a budget allows.

mod blocks;
mod lanes;

pub(crate) use blocks::{Block, Rows};
pub(crate) use lanes::{Detail, LaneReducer, NO_REGION, RankLanes};
