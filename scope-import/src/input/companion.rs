//! A rank's extras: its `.spx` file, or the copy of one in an HDF5 profile.
//!
//! Frames and messages can be many, so they are read again when they are asked for.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use scope::analysis::FrameTime;
use scope::trace::spx::{self, Checksum, MessageBlock};
use scope::trace::{Extras, Message};

use super::Part;
use super::file::{InputFile, Window};
use crate::error::{At, Result};
use crate::run::{Rank, Thread, hull};

#[derive(Debug)]
pub(crate) struct Companion {
    file: Arc<InputFile>,
    range: Range<u64>,
    pub messages: Vec<MessageBlock>,
    /// For a summary, the run's index of each of its regions that has calls.
    pub region_ids: Vec<Option<u32>>,
}

impl Companion {
    /// Also returns the extras, and the checksum of the trace that they belong to.
    pub(super) fn open(
        file: Arc<InputFile>,
        range: Range<u64>,
    ) -> Result<(Self, Extras, Checksum)> {
        let mut companion = Self {
            file,
            range,
            messages: Vec::new(),
            region_ids: Vec::new(),
        };
        let contents = companion.read(spx::read)?;
        companion.messages = contents.messages;
        Ok((companion, contents.extras, contents.trace))
    }

    /// The rank that `extras` describe, as yet without its calls.
    pub(super) fn into_part(self, id: u32, extras: Extras) -> Part {
        let mut trees = extras.summary.map(|summary| summary.trees.into_iter());
        let threads = (0..).zip(extras.threads).map(|(id, thread)| {
            let summary = trees.as_mut().and_then(Iterator::next);
            let stats = summary.iter().flatten().map(|node| node.stats);
            Thread {
                name: thread.name,
                native_id: thread.native_id,
                is_main: thread.is_main,
                span: hull(stats.map(|stats| stats.first_start..stats.last_end)),
                id: Some(id),
                summary,
                ..Thread::default()
            }
        });
        let rank = Rank {
            id,
            threads: threads.collect(),
            dropped: extras.dropped,
            metadata: extras.metadata,
            invocations: extras.invocations,
            traffic: extras.traffic,
            clock_offsets: extras.clock_offsets,
            wall_anchor: extras.wall_anchor,
            frame_count: extras.frames.list.len(),
            companion: Some(self),
            ..Rank::default()
        };
        Part {
            regions: extras.regions,
            rank,
        }
    }

    pub(crate) fn extras(&self) -> Result<Extras> {
        Ok(self.read(spx::read)?.extras)
    }

    /// The times by frame of a summary, ordered by frame and region.
    pub(crate) fn frame_times(&self) -> Result<Vec<FrameTime>> {
        let mut times = self.extras()?.summary.unwrap_or_default().frame_times;
        times.retain_mut(|time| {
            let region = self.region_ids.get(time.region as usize).copied().flatten();
            region.map(|region| time.region = region).is_some()
        });
        times.sort_unstable_by_key(|time| (time.frame, time.region));
        Ok(times)
    }

    pub(crate) fn messages_of(&self, thread: usize) -> impl Iterator<Item = Result<Message>> + '_ {
        let blocks = self
            .messages
            .iter()
            .filter(move |block| block.thread as usize == thread);
        blocks.flat_map(|block| {
            let (messages, error) = match self.read(|file| block.read(file)) {
                Ok(messages) => (messages, None),
                Err(error) => (Vec::new(), Some(Err(error))),
            };
            messages.into_iter().map(Ok).chain(error)
        })
    }

    fn read<T>(&self, read: impl FnOnce(Window) -> io::Result<T>) -> Result<T> {
        read(self.file.handle()?.window(self.range.clone())).at(&self.file.path)
    }
}
