//! What an MPI call that has not returned is waiting for.

use super::message::Message;
use super::record::{Kind, Record, Side};
use crate::wire::{Wire, wire_enum};

/// One operation that a call waits for. It is logged before the call can block, and a trace keeps
/// it only if the call is still open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Awaited {
    /// The start of the call.
    pub time: i64,
    /// What has to happen.
    pub need: Need,
    /// Whether the call returns as soon as any one of its operations is complete.
    pub is_one_of: bool,
    /// Whether the call only looks, and returns. A trace keeps these if the thread was still polling.
    pub is_polled: bool,
    /// The other side, as a world rank, or [`ANY`](Self::ANY), or [`UNKNOWN`](Self::UNKNOWN).
    pub peer: i32,
    /// The tag, or [`ANY`](Self::ANY).
    pub tag: i32,
    /// As in [`Message`].
    pub communicator: u64,
    /// Likewise, for a collective operation or a request. It is 0 for a blocking send or receive.
    pub order: u64,
}

impl Awaited {
    /// `MPI_ANY_SOURCE` or `MPI_ANY_TAG`.
    pub const ANY: i32 = -1;
    /// A process outside `MPI_COMM_WORLD`.
    pub const UNKNOWN: i32 = -2;
    /// What `MPI_Finalize` waits for: the last collective operation of all.
    pub const END: Self = Self {
        time: 0,
        need: Need::AllRanks,
        is_one_of: false,
        is_polled: false,
        peer: Self::ANY,
        tag: Self::ANY,
        communicator: Message::WORLD,
        order: u64::MAX,
    };
}

/// What ends a wait.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    /// The peer sends a message.
    Message,
    /// The peer receives a message, unless MPI buffers that.
    Receiver,
    /// Every rank of the communicator enters the collective operation.
    AllRanks,
    /// Some of them do. Which ones is up to MPI.
    SomeRanks,
    /// Something that is not recorded, such as the end of a write to a file.
    Other,
}
wire_enum!(Need: Message = 0, Receiver = 1, AllRanks = 2, SomeRanks = 3, Other = 4);

impl Side for Awaited {
    const KIND: Kind = Kind::new(62);
    type Total = u64;

    #[inline(always)]
    fn encode<T>(&self, to: impl FnOnce(Record<'_>) -> T) -> T {
        let address = u64::from(self.peer as u32) << 32 | u64::from(self.tag as u32);
        to(Record {
            kind: Self::KIND,
            time: self.time,
            head: u32::from(self.is_polled) << 9
                | u32::from(self.is_one_of) << 8
                | self.need as u32,
            words: &[address, self.communicator, self.order],
        })
    }

    fn decode(record: Record<'_>) -> Option<Self> {
        let &[address, communicator, order] = record.words.first_chunk()?;
        Some(Self {
            time: record.time,
            need: Wire::take(&mut [record.head as u8].as_slice())?,
            is_one_of: record.head >> 8 & 1 == 1,
            is_polled: record.head >> 9 & 1 == 1,
            peer: (address >> 32) as i32,
            tag: address as i32,
            communicator,
            order,
        })
    }

    fn total(&self) -> Option<u64> {
        Some(1)
    }
}
