//! What a run leaves behind: the model, and each file format's reader next to its writer.

mod extras;
mod frames;
mod message;
mod model;
pub mod output;
pub mod spt;
pub mod spx;
pub mod wire;

pub use extras::{ClockOffset, Extras, Invocations, Slice, Summary, WallAnchor};
pub use frames::{Frame, FrameValue, Frames, ValueKind};
pub use message::{Message, MessageKind, Traffic};
pub use model::{Call, Location, RegionInfo, ThreadInfo};
