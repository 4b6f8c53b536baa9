//! One thread's log, as its writer and its readers share it.

use std::io;

use super::digest::Digest;
use super::shelf::{Position, Shelf};
use super::watch::Stage;
use crate::model::{Frame, ThreadInfo};
use crate::side::Sample;
use crate::sync::{Mutex, Unpoisoned};

/// The writer takes `shelf` for a moment at each new chunk, and `digest` only in summary mode,
/// so a reader never holds it up. Whoever needs both takes `digest` first.
#[derive(Debug)]
pub struct Log {
    /// The thread that it is about.
    pub thread: ThreadInfo,
    /// Its words.
    pub shelf: Mutex<Shelf>,
    digest: Mutex<Digest>,
    /// Held in summary mode from taking the thread's samples until they are counted.
    pub(super) folding: Mutex<()>,
    pub(super) stage: Stage,
}

impl Log {
    /// A log of which nothing has been read yet.
    pub fn new(thread: ThreadInfo, shelf: Shelf) -> Self {
        Self {
            thread,
            shelf: Mutex::new(shelf),
            digest: Mutex::default(),
            folding: Mutex::default(),
            stage: Stage::default(),
        }
    }

    /// Says that it gets no more words, unless it is opened again.
    pub fn close(&self) {
        self.stage.close();
    }

    /// Brings the digest up to `end`, dividing times among `frames`, and lends it to `then` with
    /// the chunks that it read. Afterwards, frees the chunks that the digest has let go of.
    pub fn digest<T>(
        &self,
        end: Position,
        frames: &[Frame],
        then: impl FnOnce(&mut Digest, Shelf) -> T,
    ) -> io::Result<T> {
        self.digest_with_samples(end, frames, &[], then)
    }

    /// The same, and also counts `samples` by the call path that they fall in.
    pub(super) fn digest_with_samples<T>(
        &self,
        end: Position,
        frames: &[Frame],
        samples: &[Sample],
        then: impl FnOnce(&mut Digest, Shelf) -> T,
    ) -> io::Result<T> {
        let mut digest = self.digest.lock().unpoisoned();
        let shelf = self.shelf.lock().unpoisoned().clone();
        digest.advance(&shelf, end, frames, samples)?;
        let result = then(&mut digest, shelf);

        let mut shelf = self.shelf.lock().unpoisoned();
        while shelf.first < digest.retained_from().chunk && shelf.chunks.pop_front().is_some() {
            shelf.first += 1;
        }
        Ok(result)
    }
}
