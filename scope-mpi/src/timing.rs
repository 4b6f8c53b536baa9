//! Times one MPI call, and notes where it came from.

use std::sync::OnceLock;

use scope::Region;
use scope::internal::{self, Poll};
use scope_trace::side::{Caller, Side};

use crate::callers;

/// By the routine's position in the table.
const NAMES: &[&str] = &include!(concat!(env!("OUT_DIR"), "/names.rs"));
static REGIONS: [OnceLock<Region>; NAMES.len()] = [const { OnceLock::new() }; NAMES.len()];

/// `struct timing` of `c/tracker.h`.
#[derive(Default)]
#[repr(C)]
pub struct Timing {
    /// The session that is timing the call, or 0.
    epoch: u64,
    caller: u64,
    /// For a poll that will be folded unless it finds something, the tick at which it began; else 0.
    deferred_since: u64,
    region: u32,
    pub is_poll: bool,
    /// Whether anything was recorded in the call.
    has_news: bool,
    /// Whether the hooks are to say what it waits for.
    notes_waits: bool,
}

impl Timing {
    #[inline(always)]
    pub fn begin(&mut self, routine: usize, caller: u64) {
        self.prepare(routine, caller);
        self.enter();
    }

    #[inline(always)]
    pub fn begin_poll(&mut self, routine: usize, caller: u64) {
        let poll = internal::begin_poll();
        self.prepare(routine, caller);
        self.is_poll = true;
        // The last few before folding begins tell what the whole run is waiting for.
        self.notes_waits &= poll == Poll::AmongTheLast;
        match poll {
            Poll::Deferred { tick } => self.deferred_since = tick,
            _ => self.enter(),
        }
    }

    #[inline(always)]
    fn prepare(&mut self, routine: usize, caller: u64) {
        let epoch = internal::epoch();
        let known = || {
            REGIONS[routine]
                .get()
                .copied()
                .or_else(|| register(routine))
        };
        *self = match (epoch != 0).then(known).flatten() {
            Some(region) => {
                callers::note(caller);
                Self {
                    epoch,
                    caller,
                    region: region.id(),
                    notes_waits: internal::saves_when_stopped(),
                    ..Self::default()
                }
            }
            None => Self::default(),
        };
    }

    #[inline(always)]
    fn enter(&mut self) {
        match internal::enter(self.epoch, Region::from_id(self.region)) {
            true => internal::side(&self.site()),
            false => *self = Self::default(),
        }
    }

    #[inline(always)]
    fn site(&self) -> Caller {
        Caller {
            time: 0,
            region: self.region,
            address: self.caller,
        }
    }

    /// Records something that the call has found, which makes a poll a call of its own.
    #[inline(always)]
    pub fn record(&mut self, news: &impl Side) {
        if self.deferred_since != 0 {
            self.enter_after_all();
        }
        self.has_news = true;
        internal::side(news);
    }

    #[cold]
    fn enter_after_all(&mut self) {
        let tick = std::mem::take(&mut self.deferred_since);
        match internal::enter_at(self.epoch, self.region, tick) {
            true => internal::side(&self.site()),
            false => self.epoch = 0,
        }
    }

    /// Does nothing the second time.
    #[inline(always)]
    pub fn end(&mut self) {
        let epoch = std::mem::take(&mut self.epoch);
        if epoch == 0 {
            return;
        }
        if self.deferred_since != 0 {
            return internal::fold_poll(epoch, self.site(), self.deferred_since);
        }
        internal::exit(epoch, Region::from_id(self.region));
        if self.is_poll && !self.has_news {
            internal::count_empty_poll(epoch);
        }
    }
}

#[cold]
fn register(routine: usize) -> Option<Region> {
    let region = internal::region(NAMES[routine])?;
    Some(*REGIONS[routine].get_or_init(|| region))
}
