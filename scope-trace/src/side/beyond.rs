//! MPI messages that a profile of a window keeps although they are not in it.

use super::message::Message;
use super::record::{Kind, Record, Side};

/// The other side of a message in the window, without which its wait could not be told. No program
/// records one, and it counts as no traffic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Beyond {
    /// As it was recorded.
    pub message: Message,
    /// Whether its call reaches into the window, and so is the next MPI call in the profile.
    pub is_cut: bool,
}

const IS_CUT: u32 = 1 << 31;

impl Side for Beyond {
    const KIND: Kind = Kind::new(70).timed();
    type Total = u64;

    fn encode<T>(&self, to: impl FnOnce(Record<'_>) -> T) -> T {
        self.message.encode(|record| {
            to(Record {
                kind: Self::KIND,
                head: record.head | if self.is_cut { IS_CUT } else { 0 },
                ..record
            })
        })
    }

    fn decode(record: Record<'_>) -> Option<Self> {
        let head = record.head & !IS_CUT;
        Some(Self {
            message: Message::decode(Record { head, ..record })?,
            is_cut: head != record.head,
        })
    }

    fn total(&self) -> Option<u64> {
        None
    }
}
