//! A clock that tests move by hand.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI64, AtomicU64};

use super::source::{Anchor, Clock};

#[derive(Debug)]
pub struct FakeClock {
    tick: AtomicU64,
    ns: AtomicI64,
}

impl FakeClock {
    pub(super) fn tick(&self) -> u64 {
        self.tick.load(Relaxed)
    }

    pub(super) fn anchor(&self) -> Anchor {
        Anchor {
            tick: self.tick(),
            ns: self.ns.load(Relaxed),
        }
    }
}

impl Clock {
    /// Stands at 0 ns until it is moved.
    pub(crate) fn fake() -> &'static Self {
        let fake = FakeClock {
            tick: AtomicU64::new(1 << 50),
            ns: AtomicI64::new(0),
        };
        Box::leak(Box::new(Self::Fake(fake)))
    }

    /// Moves the counter and the system's clock, each by its own amount. Returns the new time.
    #[cfg_attr(scope_loom, allow(dead_code))]
    pub(crate) fn advance(&self, ticks: i64, ns: i64) -> i64 {
        let Self::Fake(fake) = self else {
            panic!("only a fake clock can be moved")
        };
        fake.tick.fetch_add(ticks as u64, Relaxed);
        fake.ns.fetch_add(ns, Relaxed) + ns
    }
}
