//! A log of side data that is written about a thread, by any other.
#![allow(unsafe_code)]

use std::sync::Arc;

use scope_trace::ThreadInfo;
use scope_trace::log::{Log, Shelf, event};
use scope_trace::side::Side;

use super::recording::Recording;
use super::writer::Writer;
use crate::log::Cursor;

/// It goes wherever the calls go: to memory, a journal or a summary.
pub struct Appender {
    cursor: Cursor,
    /// Only missing while this is dropped.
    writer: Option<Writer>,
    log: Arc<Log>,
}

// SAFETY: the cursor's pointers are into a chunk that it shares ownership of, and that only it
// writes. Nothing in it belongs to a thread.
unsafe impl Send for Appender {}

impl Appender {
    /// A new log about `thread`, if there is memory for it.
    pub fn new(recording: &Arc<Recording>, thread: ThreadInfo) -> Option<Self> {
        let index = recording
            .book
            .add_log_about(Log::new(thread, Shelf::default()))?;
        let cursor = Cursor::new();
        let writer = Some(Writer::new(Arc::clone(recording), index, &cursor));
        Some(Self {
            cursor,
            writer,
            log: recording.book.log(index),
        })
    }

    /// The log that it writes.
    pub fn log(&self) -> &Log {
        &self.log
    }

    /// Appends `value`, whose kind has to bring its own time. Returns whether there was room.
    pub fn side(&mut self, value: &impl Side) -> bool {
        let Self {
            cursor,
            writer: Some(writer),
            ..
        } = self
        else {
            return false;
        };
        // Always by the writer, which also sees that a journal's chunk is written out in time.
        value.encode(|record| event::side(record, |words| writer.append(cursor, words)))
    }
}

impl Drop for Appender {
    fn drop(&mut self) {
        self.writer
            .take()
            .into_iter()
            .for_each(|writer| writer.close(&self.cursor));
    }
}

impl std::fmt::Debug for Appender {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Appender").field(&self.log.thread).finish()
    }
}
