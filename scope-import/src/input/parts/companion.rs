//! A rank's extras: its `.spx` file, or the copy of one in an HDF5 profile.
//!
//! Frames and messages can be many, so they are read again when they are asked for.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use scope_trace::spx::{self, Checksum, MessageBlock};
use scope_trace::tree::FrameTime;
use scope_trace::{Extras, Message};

use super::file::{FileRange, InputFile};
use crate::error::{At, Result};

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
    pub(crate) fn open(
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

    fn read<T>(&self, read: impl FnOnce(FileRange) -> io::Result<T>) -> Result<T> {
        read(self.file.handle()?.range(self.range.clone())).at(&self.file.path)
    }
}
