//! What the report shows of the samples: the hot lines and functions, and the branches that carry
//! the call tree on from its regions.

mod branches;
mod data;
mod functions;
mod gather;

pub(super) use data::Sampled;
pub(super) use gather::gather;
