//! Several runs side by side: what changed, and how the program scales.

mod data;
mod gather;

pub(super) use data::Runs;
pub(super) use gather::compare;
