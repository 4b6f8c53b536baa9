//! What travels beside the calls.

mod message;

pub use message::{Message, MessageKind, Traffic};
