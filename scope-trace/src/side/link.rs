//! What ties the calls of a worker to a call of another thread.
//!
//! ```text
//! main     |solve   Fork 7                         |
//! worker              Adopt(main, 7) |rows| Release
//! ```
//!
//! The recorder keeps no stack of open calls, so a fork only marks a place in its thread's log.
//! Which call was open there is worked out by whoever reads the trace.

use super::record::{Kind, Record, Side};

/// A step in handing work to a thread. Its time is in strict order with that thread's calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    /// When it happened.
    pub time: i64,
    /// What happened.
    pub step: LinkStep,
}

/// What a [`Link`] records.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkStep {
    /// The innermost open call was offered as a parent.
    Fork(ForkId),
    /// From here on, the thread works for the call of a fork.
    Adopt {
        /// The native id of the thread that forked.
        thread: u64,
        /// Which of its forks it was.
        fork: ForkId,
        /// How long ago that was. It finds a call that is still open, where the fork's record is gone.
        age_ns: i64,
        /// How many calls were open at the fork. Only a window says so, having cut their starts alike.
        depth: Option<u32>,
    },
    /// The innermost adoption has ended.
    Release,
}

/// Counts a thread's forks, round and round.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ForkId(pub u32);

impl ForkId {
    /// That of a fork which left no record.
    pub const NONE: Self = Self(0);
    const LAST: u32 = u32::MAX >> 2;

    /// The one after it.
    #[inline(always)]
    #[must_use]
    pub fn next(self) -> Self {
        Self(if self.0 < Self::LAST { self.0 + 1 } else { 1 })
    }
}

const FORK: u32 = 0;
const ADOPT: u32 = 1;
const RELEASE: u32 = 2;

impl Side for Link {
    const KIND: Kind = Kind::new(30).timed();
    type Total = u64;

    #[inline(always)]
    fn encode<T>(&self, to: impl FnOnce(Record<'_>) -> T) -> T {
        let (head, words): (_, &[u64]) = match self.step {
            LinkStep::Fork(fork) => (fork.0 << 2 | FORK, &[]),
            LinkStep::Adopt {
                thread,
                fork,
                age_ns,
                depth,
            } => (
                fork.0 << 2 | ADOPT,
                &[thread, age_ns as u64, depth.unwrap_or(0).into()]
                    [..2 + usize::from(depth.is_some())],
            ),
            LinkStep::Release => (RELEASE, &[]),
        };
        to(Record {
            kind: Self::KIND,
            time: self.time,
            head,
            words,
        })
    }

    #[inline]
    fn decode(record: Record<'_>) -> Option<Self> {
        let fork = ForkId(record.head >> 2);
        let step = match (record.head & 3, record.words) {
            (FORK, _) => LinkStep::Fork(fork),
            (ADOPT, &[thread, age_ns, ..]) => LinkStep::Adopt {
                thread,
                fork,
                age_ns: age_ns.try_into().ok()?,
                depth: record.words.get(2).map(|&depth| depth as u32),
            },
            (RELEASE, _) => LinkStep::Release,
            _ => return None,
        };
        let time = record.time;
        Some(Self { time, step })
    }

    fn total(&self) -> Option<u64> {
        matches!(self.step, LinkStep::Adopt { .. }).then_some(1)
    }
}

/// The adoptions that a thread is in, which outlast a reset or the edge of a window.
#[derive(Clone, Debug, Default)]
pub struct Adopted {
    links: Vec<Link>,
    /// How many more there are, inside those.
    untracked: u64,
}

impl Adopted {
    /// Only a program that never releases its parents gets deeper, and must not fill the memory.
    pub const DEEPEST: usize = 4096;

    /// Takes the thread's next link.
    pub fn follow(&mut self, link: Link) {
        let has_room = self.untracked == 0 && self.links.len() < Self::DEEPEST;
        match link.step {
            LinkStep::Fork(_) => {}
            LinkStep::Adopt { .. } if has_room && self.links.try_reserve(1).is_ok() => {
                self.links.push(link);
            }
            LinkStep::Adopt { .. } => self.untracked += 1,
            LinkStep::Release if self.untracked > 0 => self.untracked -= 1,
            LinkStep::Release => _ = self.links.pop(),
        }
    }

    /// The outermost first.
    pub fn links(&self) -> &[Link] {
        &self.links
    }
}

/// Whether a region is time spent waiting for other threads, as `[barrier wait]` is.
pub fn is_wait(region: &str) -> bool {
    region.starts_with('[') && region.ends_with("wait]")
}
