//! Puts the calls of other threads under a call of this one.

use crate::action::{Adopted, Fork};

/// A call that other threads can work for, so that their calls nest in it.
///
/// ```
/// # use scope_core as scope;
/// # fn work() {}
/// scope::region!("solve");
/// let parent = scope::Parent::current();
/// std::thread::scope(|threads| {
///     threads.spawn(move || {
///         let _guard = parent.adopt();
///         work(); // under `solve`
///     });
/// });
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Parent(Fork);

impl Parent {
    /// This thread's innermost open call, or the parent that it has adopted since that began.
    #[must_use]
    #[inline]
    pub fn current() -> Self {
        Self(Fork::here())
    }

    /// Has this thread work for the parent, until the guard is dropped.
    ///
    /// The parent may have ended by now. One from another session, or from none, is ignored.
    #[inline]
    pub fn adopt(self) -> Adoption {
        Adoption(self.0.adopt())
    }
}

/// For the recorder, which hands parents to other languages.
#[cfg(feature = "record")]
#[doc(hidden)]
impl Parent {
    #[inline(always)]
    pub fn from_words(words: [u64; 4]) -> Self {
        Self(Fork::from_words(words))
    }

    #[inline(always)]
    pub fn words(self) -> [u64; 4] {
        self.0.words()
    }

    /// The call that this thread has just begun at `time`. With no record of the fork, it is known
    /// only for as long as it is open.
    #[inline(always)]
    pub fn while_open(epoch: u64, time: i64) -> Self {
        Self(Fork::at(epoch, time))
    }

    /// Adds that record.
    #[must_use]
    #[inline(always)]
    pub fn recorded(self) -> Self {
        Self(self.0.recorded())
    }

    /// As [`adopt`](Self::adopt), for a caller that has just read the clock.
    #[inline(always)]
    pub fn adopt_at(self, time: i64) -> Adoption {
        Adoption(self.0.adopt_at(|| time))
    }

    #[inline(always)]
    pub fn epoch(self) -> u64 {
        self.0.epoch
    }

    #[inline(always)]
    pub fn time(self) -> i64 {
        self.0.time
    }
}

/// A thread's work for a [`Parent`], which ends when this is dropped. It stays on its thread.
#[derive(Debug)]
#[must_use = "the adoption ends when the guard is dropped; bind it, as in `let _guard = ...`"]
pub struct Adoption(#[allow(dead_code)] Adopted);

#[cfg(feature = "record")]
#[doc(hidden)]
impl Adoption {
    /// Leaves the adoption on, and returns what `live::release` needs to end it.
    #[inline(always)]
    pub fn into_epoch(self) -> u64 {
        self.0.into_epoch()
    }
}
