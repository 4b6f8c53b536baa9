//! Nesting and the call tree, for the running process and the command line alike.

mod call_tree;
mod frames;
mod nest;
mod recursion;

pub use call_tree::{CallTree, Node, Stats};
pub(crate) use frames::settled;
pub use frames::{FrameSplit, FrameTime, FrameTimes};
pub use nest::{Closed, Nesting, Open, Visitor};
pub use recursion::{is_outermost, outermost};
