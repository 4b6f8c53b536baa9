//! The one counter that a thread keeps for a region.

use std::cell::Cell;

use scope::Region;

pub(crate) const MAX_DEPTH: u32 = 64;
/// What a refused begin adds to the counter.
const REFUSED: u32 = 2 * MAX_DEPTH;

pub(crate) struct Slot {
    region: Region,
    /// The open calls, plus `REFUSED` for each refused begin whose end is still to come. One
    /// comparison then finds a call that is too deep, unmatched or inside a refused one.
    count: Cell<u32>,
}

/// A change of the counter.
#[derive(Clone, Copy)]
pub(crate) enum Step {
    Begin,
    End,
    /// A begin is refused, and its end must not close the call around it.
    Refuse,
    /// That end has come.
    EndRefused,
}

impl Slot {
    pub(crate) fn new(region: Region) -> Self {
        Self {
            region,
            count: Cell::new(0),
        }
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.count.get() == 0
    }

    /// The open calls that are being timed.
    pub(crate) fn depth(&self) -> u32 {
        self.count.get() % REFUSED
    }

    /// Returns the region, unless the step is not allowed now.
    #[inline(always)]
    pub(crate) fn take(&self, step: Step) -> Option<Region> {
        let count = self.count.get();
        self.count.set(match step {
            Step::Begin => (count < MAX_DEPTH).then(|| count + 1),
            Step::End => (1..=MAX_DEPTH).contains(&count).then(|| count - 1),
            Step::Refuse => count.checked_add(REFUSED),
            Step::EndRefused => count.checked_sub(REFUSED),
        }?);
        Some(self.region)
    }
}
