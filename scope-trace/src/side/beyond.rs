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

impl Side for Beyond {
    const KIND: Kind = Kind::new(70).timed();
    type Total = u64;

    fn encode<T>(&self, to: impl FnOnce(Record<'_>) -> T) -> T {
        self.message.encode(|record| {
            // A message uses every bit of its head, so that goes before its words.
            let words = [&[record.head.into()], record.words].concat();
            to(Record {
                kind: Self::KIND,
                head: self.is_cut.into(),
                words: &words,
                ..record
            })
        })
    }

    fn decode(record: Record<'_>) -> Option<Self> {
        let (&head, words) = record.words.split_first()?;
        let message = Record {
            head: head.try_into().ok()?,
            words,
            ..record
        };
        Some(Self {
            message: Message::decode(message)?,
            is_cut: record.head != 0,
        })
    }

    fn total(&self) -> Option<u64> {
        None
    }
}
