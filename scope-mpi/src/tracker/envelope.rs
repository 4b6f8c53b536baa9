//! Makes a message of the trace from the arguments of an MPI call, or from its status.

use scope_trace::{Message, MessageKind};

use super::communicators::{Communicator, world_rank};

/// The rank in a status, if a message was taken of which MPI says nothing.
pub const UNSEEN: i32 = -2;

/// What stands for no message.
pub const BLANK: Message = Message {
    time: 0,
    kind: MessageKind::Send,
    peer: -1,
    tag: -1,
    communicator: 0,
    bytes: 0,
    order: 0,
};

/// `struct envelope` of `c/tracker.h`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Envelope {
    /// The other side or the root, within the communicator; -1 for none or any.
    pub rank: i32,
    /// The tag, or this rank's role in a collective operation.
    pub tag: i32,
    pub bytes: u64,
}

#[inline(always)]
pub fn message(
    kind: MessageKind,
    communicator: &Communicator,
    envelope: Envelope,
    order: u64,
) -> Message {
    Message {
        time: 0,
        kind,
        peer: communicator.world_rank(envelope.rank),
        tag: envelope.tag,
        communicator: communicator.id,
        bytes: envelope.bytes,
        order,
    }
}

/// Records the end of the receive that was `posted`, given what its status says.
#[inline(always)]
pub fn received(
    posted: &Message,
    peers: Option<&[i32]>,
    found: Envelope,
    record: impl FnOnce(&Message),
) {
    let mut message = Message {
        kind: MessageKind::Receive,
        ..*posted
    };
    if found.rank >= 0 {
        message.peer = peers.map_or(posted.peer, |peers| world_rank(peers, found.rank));
        (message.tag, message.bytes) = (found.tag, found.bytes);
    } else if found.rank != UNSEEN {
        return;
    } else if posted.peer < 0 || posted.tag < 0 {
        message.kind = MessageKind::Abandoned;
    }
    record(&message);
}
