//! Records where a thread offers a parent, and when another works for it.

use std::marker::PhantomData;

use scope_trace::side::{ForkId, Link, LinkStep};

use crate::record::thread;

/// A moment of one thread.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fork {
    /// Its session, or 0 for none.
    pub(crate) epoch: u64,
    thread: u64,
    pub(crate) time: i64,
    id: ForkId,
}

impl Fork {
    #[inline]
    pub(crate) fn here() -> Self {
        match thread::epoch() {
            0 => Self::from_words([0; 4]),
            epoch => Self::at(epoch, thread::now_in_order()).recorded(),
        }
    }

    #[inline(always)]
    pub(crate) fn at(epoch: u64, time: i64) -> Self {
        Self {
            epoch,
            thread: thread::native_id(epoch),
            time,
            id: ForkId::NONE,
        }
    }

    #[inline(always)]
    pub(crate) fn recorded(self) -> Self {
        let id = thread::next_fork();
        let (time, step) = (self.time, LinkStep::Fork(id));
        thread::side_in(self.epoch, &Link { time, step });
        Self { id, ..self }
    }

    #[inline]
    pub(crate) fn adopt(self) -> Adopted {
        self.adopt_at(thread::now_in_order)
    }

    #[inline(always)]
    pub(crate) fn adopt_at(self, time: impl FnOnce() -> i64) -> Adopted {
        let is_recorded = self.epoch != 0 && self.epoch == thread::epoch() && {
            let time = time();
            let step = LinkStep::Adopt {
                thread: self.thread,
                fork: self.id,
                age_ns: time.saturating_sub(self.time).max(0),
                depth: None,
            };
            thread::side_in(self.epoch, &Link { time, step })
        };
        Adopted {
            epoch: if is_recorded { self.epoch } else { 0 },
            same_thread: PhantomData,
        }
    }

    #[inline(always)]
    pub(crate) fn from_words([epoch, thread, time, id]: [u64; 4]) -> Self {
        Self {
            epoch,
            thread,
            time: time as i64,
            id: ForkId(id as u32),
        }
    }

    #[inline(always)]
    pub(crate) fn words(self) -> [u64; 4] {
        [self.epoch, self.thread, self.time as u64, self.id.0.into()]
    }
}

/// One adoption, which ends when this is dropped. It stays on its thread.
#[derive(Debug)]
pub(crate) struct Adopted {
    /// The session that recorded it, or 0 if none did.
    epoch: u64,
    same_thread: PhantomData<*const ()>,
}

impl Adopted {
    #[inline(always)]
    pub(crate) fn into_epoch(mut self) -> u64 {
        std::mem::take(&mut self.epoch)
    }
}

#[cfg(not(scope_off))]
impl Drop for Adopted {
    #[inline]
    fn drop(&mut self) {
        release(self.epoch);
    }
}

/// Ends this thread's innermost adoption, given the `epoch` that it began in. 0 is for none.
#[inline]
pub fn release(epoch: u64) {
    release_at(epoch, thread::now_in_order);
}

/// The same, for a caller that has just read the clock.
#[inline(always)]
pub fn release_at(epoch: u64, time: impl FnOnce() -> i64) {
    if epoch != 0 && epoch == thread::epoch() {
        let (time, step) = (time(), LinkStep::Release);
        thread::side_in(epoch, &Link { time, step });
    }
}
