//! Adds up the data that one thread moves.

use rustc_hash::{FxHashMap, FxHashSet};
use scope_trace::ids::NodeId;
use scope_trace::{Message, MessageKind};

use super::model::VolumeKind;
use super::names::Routine;

/// A program may make a new communicator in every step. A thread's further ones count as one.
const MOST_COMMUNICATORS: usize = 256;

#[derive(Clone, Copy, Default)]
pub(super) struct Amount {
    pub count: u64,
    pub bytes: u64,
}

impl Amount {
    pub(super) fn add(&mut self, more: Self) {
        self.count = self.count.saturating_add(more.count);
        self.bytes = self.bytes.saturating_add(more.bytes);
    }
}

/// What one thread moved.
#[derive(Default)]
pub(super) struct Moved {
    pub rows: FxHashMap<(NodeId, VolumeKind, Option<u64>), Amount>,
    /// By the least size of a class.
    pub sizes: FxHashMap<(u64, VolumeKind), Amount>,
    pub communicators: FxHashSet<u64>,
}

impl Moved {
    pub(super) fn add(&mut self, message: &Message, node: NodeId, routine: Routine) {
        let Message { tag, bytes, .. } = *message;
        let has_room = self.communicators.len() < MOST_COMMUNICATORS;
        let communicator = Some(message.communicator)
            .filter(|id| has_room || self.communicators.contains(id))
            .inspect(|&id| _ = self.communicators.insert(id));
        let only_waits = routine.ends_earlier_operations()
            || tag & (Message::NEIGHBOURS | Message::AWAITED) == Message::NEIGHBOURS;
        let kind = match message.kind {
            MessageKind::Send => VolumeKind::PointToPoint,
            MessageKind::Collective if !only_waits => VolumeKind::Collective,
            MessageKind::Put | MessageKind::Get => VolumeKind::OneSided,
            MessageKind::FileRead | MessageKind::FileWrite => VolumeKind::File,
            _ => return,
        };
        let amount = Amount { count: 1, bytes };
        let row = self.rows.entry((node, kind, communicator));
        row.or_default().add(amount);
        // A barrier, or the receiving side of a broadcast, is no small message.
        if bytes > 0 || kind != VolumeKind::Collective {
            let least = bytes.checked_ilog2().map_or(0, |log| 1 << (log & !1));
            self.sizes.entry((least, kind)).or_default().add(amount);
        }
    }
}
