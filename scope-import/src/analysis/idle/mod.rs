//! What the main thread does while no other thread is in a region.

mod alone;
mod bins;

pub(crate) use alone::{Alone, IdleWatcher};
