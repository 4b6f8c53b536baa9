//! MPI traffic.

use crate::wire::{wire_enum, wire_struct};

/// One side of a message, or one rank's part in a collective operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Message {
    /// The start of the innermost call that was open when it was recorded.
    pub time: i64,
    /// Which side this is.
    pub kind: MessageKind,
    /// The other side or the root, as a world rank, or -1.
    pub peer: i32,
    /// The tag.
    pub tag: i32,
    /// Identifies the communicator, by the same number on all its ranks.
    pub communicator: u64,
    /// The size of the data.
    pub bytes: u64,
    /// The position among this rank's posts, or among the communicator's collectives.
    pub order: u64,
}
wire_struct!(Message: time, kind, peer, tag, communicator, bytes, order);

impl Message {
    /// The size of an encoded message.
    pub const BYTES: usize = 41;
    /// A bit in the tag of a collective: other ranks wait for this call to begin.
    pub const AWAITED: i32 = 1;
    /// A bit in the tag of a collective: this call waits for the awaited ones to begin.
    pub const WAITS: i32 = 2;
}

/// The role of a [`Message`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MessageKind {
    /// This rank sent it.
    Send,
    /// This rank received it.
    Receive,
    /// This rank took part in a collective operation.
    Collective,
    /// This rank waited for it, and receives it in a later call.
    Probe,
}
wire_enum!(MessageKind: Send = 0, Receive = 1, Collective = 2, Probe = 3);

/// All that one rank sent to another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    /// The receiver's world rank.
    pub peer: i32,
    /// The number of messages.
    pub count: u64,
    /// Their total size.
    pub bytes: u64,
}
wire_struct!(Traffic: peer, count, bytes);
