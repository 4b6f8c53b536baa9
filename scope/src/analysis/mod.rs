//! What is derived from calls afterwards, for the running process and the command line alike.

mod frames;
mod nest;
pub mod table;
mod tree;

pub use frames::{FrameSplit, FrameTime, FrameTimes};
pub use nest::{Closed, Nesting, Open, Visitor};
pub use tree::{CallTree, Node, Stats};
