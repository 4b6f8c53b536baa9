//! MPI traffic.

use super::record::{Kind, Record, Side, Total};
use crate::wire::{Wire, wire_enum, wire_struct};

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
// As version 1 of `.spx` stored it.
wire_struct!(Message: time, kind, peer, tag, communicator, bytes, order);

impl Message {
    /// A bit in the tag of a collective: other ranks wait for this call to begin.
    pub const AWAITED: i32 = 1;
    /// A bit in the tag of a collective: this call waits for the awaited ones to begin.
    pub const WAITS: i32 = 2;
    /// A bit in the tag of a collective: it is a scan, in which a rank needs only those before it.
    /// `peer` is then this rank's own place in the communicator.
    pub const PREFIX: i32 = 4;
    /// A bit in the tag of a collective: it is among neighbours. The call that waits has one record
    /// for each rank that it needs, which is its `peer`.
    pub const NEIGHBOURS: i32 = 8;
    /// The number of `MPI_COMM_WORLD`, except in version 1 of `.spx`.
    pub const WORLD: u64 = u64::from_be_bytes(*b"\0\0\0WORLD");

    /// Its head and first word in the short form, if its numbers fit. Most of what a message costs
    /// the program is the kernel's clearing of the memory that it is logged in.
    #[inline(always)]
    fn packed(&self) -> Option<(u32, u64)> {
        let number = |value: i32| u64::from(value.wrapping_add(1) as u32);
        let (peer, tag) = (number(self.peer), number(self.tag));
        let excess = (peer | tag) >> NUMBER_BITS
            | self.bytes >> BYTES_BITS
            | self.order >> (64 - 2 * NUMBER_BITS);
        (excess == 0).then_some((
            PACKED | (self.kind as u32) << BYTES_BITS | self.bytes as u32,
            (self.order << NUMBER_BITS | peer) << NUMBER_BITS | tag,
        ))
    }
}

/// In the head, marks the short form.
const PACKED: u32 = 1 << 31;
const BYTES_BITS: u32 = 27;
/// For the peer and the tag, each plus one.
const NUMBER_BITS: u32 = 18;

impl Side for Message {
    const KIND: Kind = Kind::new(1);
    type Total = Traffic;

    #[inline(always)]
    fn encode<T>(&self, to: impl FnOnce(Record<'_>) -> T) -> T {
        let record = |head, words| Record {
            kind: Self::KIND,
            time: self.time,
            head,
            words,
        };
        let address = u64::from(self.peer as u32) << 32 | u64::from(self.tag as u32);
        let whole = [address, self.communicator, self.bytes, self.order];
        let Some((head, word)) = self.packed() else {
            return to(record(self.kind as u32, &whole));
        };
        let words = [word, self.communicator];
        match self.communicator {
            Self::WORLD => to(record(head, &words[..1])),
            _ => to(record(head, &words)),
        }
    }

    #[inline]
    fn decode(record: Record<'_>) -> Option<Self> {
        let kind = |code: u32| Wire::take(&mut [u8::try_from(code).ok()?].as_slice());
        if record.head & PACKED != 0 {
            let word = *record.words.first()?;
            let number = |shift: u32| (word >> shift & ((1 << NUMBER_BITS) - 1)) as i32 - 1;
            return Some(Self {
                time: record.time,
                kind: kind((record.head & !PACKED) >> BYTES_BITS)?,
                peer: number(NUMBER_BITS),
                tag: number(0),
                communicator: record.words.get(1).copied().unwrap_or(Self::WORLD),
                bytes: (record.head & ((1 << BYTES_BITS) - 1)).into(),
                order: word >> (2 * NUMBER_BITS),
            });
        }
        let &[address, communicator, bytes, order] = record.words.first_chunk()?;
        Some(Self {
            time: record.time,
            kind: kind(record.head)?,
            peer: (address >> 32) as i32,
            tag: address as i32,
            communicator,
            bytes,
            order,
        })
    }

    fn total(&self) -> Option<Traffic> {
        (self.kind == MessageKind::Send).then_some(Traffic {
            peer: self.peer,
            count: 1,
            bytes: self.bytes,
        })
    }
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
    /// This rank began a receive, which has the same `order`. A wildcard's peer or tag is -1.
    Posted,
    /// A send that an earlier call began, with the same `order`, is complete.
    Sent,
    /// A posted receive was freed before it was complete. It still takes a message, unseen.
    Abandoned,
    /// This rank wrote to, or accumulated into, the peer's window.
    Put,
    /// This rank read from the peer's window.
    Get,
    /// This rank read from a file.
    FileRead,
    /// This rank wrote to a file.
    FileWrite,
    /// The posted receive with the same `order` was withdrawn, and takes no message.
    Cancelled,
}
wire_enum!(MessageKind: Send = 0, Receive = 1, Collective = 2, Probe = 3, Posted = 4, Sent = 5,
    Abandoned = 6, Put = 7, Get = 8, FileRead = 9, FileWrite = 10, Cancelled = 11);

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

impl Total for Traffic {
    fn key(&self) -> impl Ord {
        self.peer
    }

    fn add(&mut self, other: &Self) {
        self.count = self.count.saturating_add(other.count);
        self.bytes = self.bytes.saturating_add(other.bytes);
    }

    fn region(&mut self) -> Option<&mut u32> {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_comes_back_whole_on_either_side_of_each_limit_of_the_short_form() {
        let most = Message {
            time: 7,
            kind: MessageKind::FileWrite,
            peer: (1 << 18) - 2,
            tag: -1,
            communicator: Message::WORLD,
            bytes: (1 << 27) - 1,
            order: (1 << 28) - 1,
        };
        let changed = |change: fn(&mut Message)| {
            let mut message = most;
            change(&mut message);
            assert_eq!(message.encode(Message::decode), Some(message));
            message.encode(|record| record.words.len())
        };
        assert_eq!(changed(|_| {}), 1);
        assert_eq!(changed(|it| it.communicator = 0), 2);
        assert_eq!(changed(|it| it.peer += 1), 4);
        assert_eq!(changed(|it| it.tag -= 1), 4);
        assert_eq!(changed(|it| it.bytes += 1), 4);
        assert_eq!(changed(|it| it.order += 1), 4);
    }
}
