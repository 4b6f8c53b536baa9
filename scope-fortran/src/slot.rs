//! What a thread knows of a region's open calls: how many there are, and whether they leak.
//!
//! A `return` between a begin and its end leaves a call open for ever, and 64 of those look like a
//! recursion that has reached the limit. But a recursion takes more stack at each level. So if the
//! open calls pile up on the same stack, while others complete in between, the limit is lifted.
//! A wrong guess costs nothing: an end closes the innermost open call, however many there are.

use std::cell::Cell;

use scope::Region;

pub(crate) const MAX_DEPTH: u64 = 64;
/// From this depth on, a begin takes the slow way and is watched.
const WATCHED: u64 = MAX_DEPTH / 2;
/// By this depth a recursion has taken more stack, even one that is partly inlined.
const TELLING: u64 = MAX_DEPTH - 8;
/// When a leak has come to this many open calls, the outer half of them is given up.
const MOST_LEAKED: u64 = 1024;
/// What a refused begin adds to the counter.
const REFUSED: u64 = 2 * MOST_LEAKED;

pub(crate) struct Slot {
    region: Region,
    /// The open calls, plus `REFUSED` for each refused begin whose end is still to come. One
    /// comparison then finds a call that is deep, unmatched or inside a refused one.
    count: Cell<u64>,
    watch: Cell<Watch>,
}

/// What the begins since depth `WATCHED` have shown.
#[derive(Clone, Copy, Default)]
struct Watch {
    /// Where the stack was then. It grows towards lower addresses.
    stack: usize,
    /// The depth at the latest begin, and at the latest that followed a completed call.
    latest: u8,
    repeated: u8,
    /// At how many depths a call has completed.
    repeats: u8,
    is_leak: bool,
    is_lifted: bool,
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

/// What becomes of a begin that took the slow way.
pub(crate) enum Verdict {
    Timed,
    /// It is timed, as the first past the limit.
    Leaking,
    /// It is timed, and this many of the outermost open calls are no longer waited for.
    GivingUp(u64),
    TooDeep,
    /// A call around it was refused for lack of room.
    InsideRefused,
}

impl Slot {
    pub(crate) fn new(region: Region) -> Self {
        Self {
            region,
            count: Cell::new(0),
            watch: Cell::default(),
        }
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.count.get() == 0
    }

    /// Returns the region, unless the step is not allowed now, or is a begin for [`Self::admit`].
    #[inline(always)]
    pub(crate) fn take(&self, step: Step) -> Option<Region> {
        let count = self.count.get();
        self.count.set(match step {
            Step::Begin => (count < WATCHED).then(|| count + 1),
            Step::End => (1..REFUSED).contains(&count).then(|| count - 1),
            Step::Refuse => count.checked_add(REFUSED),
            Step::EndRefused => count.checked_sub(REFUSED),
        }?);
        Some(self.region)
    }

    /// Counts a begin at any depth, as timed or as refused. `stack` is an address in its frame.
    pub(crate) fn admit(&self, stack: usize) -> (Region, Verdict) {
        let (count, mut watch) = (self.count.get(), self.watch.get());
        if (WATCHED..=MAX_DEPTH).contains(&count) {
            watch.see(count as u8, stack);
        }
        let (count, verdict) = match count {
            ..MAX_DEPTH => (count + 1, Verdict::Timed),
            MOST_LEAKED => (count / 2 + 1, Verdict::GivingUp(count / 2)),
            ..REFUSED if watch.is_lifted => (count + 1, Verdict::Timed),
            MAX_DEPTH if watch.is_leak => (count + 1, Verdict::Leaking),
            _ if count % REFUSED == MAX_DEPTH => (count + REFUSED, Verdict::TooDeep),
            _ => (count + REFUSED, Verdict::InsideRefused),
        };
        watch.is_lifted |= matches!(verdict, Verdict::Leaking);
        self.count.set(count);
        self.watch.set(watch);
        (self.region, verdict)
    }
}

impl Watch {
    fn see(&mut self, depth: u8, stack: usize) {
        if u64::from(depth) == WATCHED {
            *self = Self {
                stack,
                ..Self::default()
            };
        } else if depth == self.latest && depth > self.repeated {
            (self.repeated, self.repeats) = (depth, self.repeats + 1);
        }
        self.latest = depth;
        self.is_leak |= u64::from(depth) >= TELLING && self.repeats >= 3 && stack >= self.stack;
    }
}
