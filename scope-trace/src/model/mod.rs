//! What a program did: its calls, its frames and its stacks.

mod calls;
mod code;
mod ended;
mod frames;
mod sampling;
mod usage;

pub(crate) use calls::mark_throttled;
pub use calls::{Call, Location, MAX_REGIONS, RegionInfo, ThreadInfo};
pub use code::{Code, CodeAddress, CodeRegion, Module};
pub use ended::Ended;
pub use frames::{Frame, FrameValue, Frames, ValueKind};
pub use sampling::{FoldedSamples, SampleSource, Sampling, StackFrame};
pub use usage::Usage;
