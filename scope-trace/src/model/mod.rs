//! What a program did: its calls and its frames.

mod calls;
mod frames;

pub use calls::{Call, Location, MAX_REGIONS, RegionInfo, ThreadInfo};
pub use frames::{Frame, FrameValue, Frames, ValueKind};
