//! The polls that a thread has made since it last wrote to its log. `polls.rs` explains.

use std::cell::Cell;

/// A loop that polls from more places than this is folded in shorter stretches.
const MOST_SITES: usize = 16;

/// The empty polls from one place. Times are in ticks.
#[derive(Clone, Copy)]
pub(super) struct Sum {
    pub(super) region: u32,
    pub(super) address: u64,
    pub(super) count: u32,
    pub(super) total: u64,
    pub(super) min: u64,
    pub(super) max: u64,
}

pub(super) struct Fold {
    /// How many empty polls the log ends with,
    pub(super) streak: Cell<u32>,
    /// if its next word still goes here.
    pub(super) streak_end: Cell<usize>,
    /// The session in which further polls are folded, or 0.
    pub(super) epoch: Cell<u64>,
    /// The tick at which the first of `sums` began.
    pub(super) since: Cell<u64>,
    /// For how many ticks they may be held back.
    pub(super) patience: Cell<u64>,
    used: Cell<usize>,
    sums: [Cell<Sum>; MOST_SITES],
}

impl Sum {
    const fn new(region: u32, address: u64) -> Self {
        Self {
            region,
            address,
            count: 0,
            total: 0,
            min: u64::MAX,
            max: 0,
        }
    }
}

impl Fold {
    pub(super) const fn new() -> Self {
        Self {
            streak: Cell::new(0),
            streak_end: Cell::new(0),
            epoch: Cell::new(0),
            since: Cell::new(0),
            patience: Cell::new(0),
            used: Cell::new(0),
            sums: [const { Cell::new(Sum::new(0, 0)) }; MOST_SITES],
        }
    }

    /// The sum for a poll that began at `tick`, unless what is held has to be written first.
    #[inline(always)]
    pub(super) fn sum_for(&self, region: u32, address: u64, tick: u64) -> Option<&Cell<Sum>> {
        let used = self.used.get();
        if used == 0 {
            self.since.set(tick);
        } else if tick.wrapping_sub(self.since.get()) > self.patience.get() {
            return None;
        }
        let is_it = |sum: &&Cell<Sum>| (sum.get().address, sum.get().region) == (address, region);
        self.sums.iter().take(used).find(is_it).or_else(|| {
            let sum = self.sums.get(used)?;
            sum.set(Sum::new(region, address));
            self.used.set(used + 1);
            Some(sum)
        })
    }

    /// Stops folding, and gives up what is held.
    pub(super) fn end(&self) -> impl Iterator<Item = Sum> {
        self.epoch.set(0);
        self.streak.set(0);
        self.sums.iter().take(self.used.take()).map(Cell::get)
    }
}
