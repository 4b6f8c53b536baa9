//! A rank's side data, on the run's clock and with the run's regions.
//!
//! A window leaves none out and moves none: its [`Clip`](super::Clip) says which are inside.

use scope_trace::ids::ThreadId;
use scope_trace::side::{OpenCall, Record, Side};
use scope_trace::spx::Block;

use super::companion::Companion;
use super::rank::Rank;
use super::scan::is_call;
use crate::error::Result;

impl Rank {
    /// Whether it has single records of a kind. A summary has only their totals.
    pub(crate) fn has<S: Side>(&self) -> bool {
        let mut blocks = self.companions().flat_map(Companion::blocks);
        blocks.any(|block| block.kind == S::KIND)
    }

    /// A thread's records of one kind, in the order it made them. One block is in memory at a
    /// time, and no file is held open in between.
    pub(crate) fn side<S: Side>(&self, thread: ThreadId) -> impl Iterator<Item = Result<S>> {
        self.companions()
            .flat_map(move |companion| self.side_of(companion, thread))
    }

    /// As [`side`](Self::side), from one of its companions.
    pub(super) fn side_of<'a, S: Side>(
        &'a self,
        companion: &'a Companion,
        thread: ThreadId,
    ) -> impl Iterator<Item = Result<S>> {
        let blocks = companion.blocks_of(thread).iter();
        blocks.filter(|it| it.kind == S::KIND).flat_map(|block| {
            let mut values = Vec::new();
            let read = self.read_block(companion, block, |it| values.extend(S::decode(it)));
            values.into_iter().map(Ok).chain(read.err().map(Err))
        })
    }

    /// A thread's open calls, in start order. Both their ends are aligned, so that they still
    /// enclose their children where the clock drifts.
    pub(crate) fn read_open_calls(&self, thread: ThreadId) -> Result<Vec<OpenCall>> {
        let mut calls = Vec::new();
        for (companion, block) in self.blocks(thread).filter(|it| it.1.kind == OpenCall::KIND) {
            companion.read_block(block, |record| calls.extend(OpenCall::decode(record)))?;
        }
        calls.retain_mut(|call| {
            let [start, end] = [call.start, call.end()].map(|time| self.clock.align(time));
            (call.start, call.open_ns) = (start, end.saturating_sub(start));
            is_call(start, end)
        });
        calls.sort_by_key(|call| call.start);
        Ok(calls)
    }

    /// Hands `sink` a thread's records of every kind, known or not.
    pub(crate) fn for_each_record(
        &self,
        thread: ThreadId,
        mut sink: impl FnMut(Record<'_>),
    ) -> Result<()> {
        let mut blocks = self.blocks(thread);
        blocks.try_for_each(|(companion, block)| self.read_block(companion, block, &mut sink))
    }

    /// Its own first.
    pub(crate) fn companions(&self) -> impl Iterator<Item = &Companion> {
        self.companion.iter().chain(&self.driver)
    }

    fn blocks(&self, thread: ThreadId) -> impl Iterator<Item = (&Companion, &Block)> {
        self.companions().flat_map(move |companion| {
            companion
                .blocks_of(thread)
                .iter()
                .map(move |block| (companion, block))
        })
    }

    fn read_block(
        &self,
        companion: &Companion,
        block: &Block,
        mut sink: impl FnMut(Record<'_>),
    ) -> Result<()> {
        companion.read_block(block, |record| {
            let time = self.clock.align(record.time);
            sink(Record { time, ..record });
        })
    }
}
