//! The hot path: beginning and ending a call by handle.

use scope::{Region, internal};

use crate::handles::{self, Handle};
use crate::status::{Fault, Result, or_warn};
use crate::{session, thread};

const MAX_DEPTH: u32 = 64;
/// What a refused begin adds to `Slot::open`.
const REFUSED: u32 = 2 * MAX_DEPTH;

/// One region on one thread.
pub(crate) struct Slot {
    region: Region,
    /// The open calls, plus `REFUSED` for each refused begin whose end is still to come. One
    /// comparison then finds a call that is too deep, unmatched or inside a refused one.
    open: u32,
}

impl Slot {
    pub(crate) fn is_idle(&self) -> bool {
        self.open == 0
    }

    #[inline(always)]
    fn push(&mut self) -> Option<Region> {
        (self.open < MAX_DEPTH).then(|| {
            self.open += 1;
            self.region
        })
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<Region> {
        (1..=MAX_DEPTH).contains(&self.open).then(|| {
            self.open -= 1;
            self.region
        })
    }

    fn refuse(&mut self) {
        self.open = self.open.checked_add(REFUSED).unwrap_or(self.open);
    }
}

/// Begins a call in the session of `epoch`, which is recording.
#[inline(always)]
pub(crate) fn begin(epoch: u64, handle: Handle) -> Result {
    match peek(epoch, handle, Slot::push) {
        Some(region) => enter(epoch, handle, region),
        None => begin_slowly(epoch, handle),
    }
}

/// Ends this thread's innermost call of the region.
#[inline(always)]
pub(crate) fn end(epoch: u64, handle: Handle) -> Result {
    match peek(epoch, handle, Slot::pop) {
        Some(region) => {
            internal::exit(epoch, region);
            Ok(())
        }
        None => end_slowly(epoch, handle),
    }
}

#[inline(always)]
fn peek(epoch: u64, handle: Handle, step: fn(&mut Slot) -> Option<Region>) -> Option<Region> {
    thread::peek(epoch, |thread| {
        step(thread.slots.get_mut(handles::index(handle))?)
    })
}

#[inline(always)]
fn enter(epoch: u64, handle: Handle, region: Region) -> Result {
    if internal::enter(epoch, region) {
        Ok(())
    } else {
        Err(take_back(epoch, handle))
    }
}

/// Turns the call that was just counted into a refused one.
#[cold]
#[inline(never)]
fn take_back(epoch: u64, handle: Handle) -> Fault {
    peek(epoch, handle, |slot| slot.pop().inspect(|_| slot.refuse()));
    if internal::is_inside() || session::epoch() != Ok(epoch) {
        return Fault::inactive();
    }
    let name = handles::name(handle);
    Fault::NoMemory.dropping_call(format_args!(
        "not enough memory for a call of {name:?}; the trace counts the calls that are dropped"
    ))
}

#[cold]
#[inline(never)]
fn begin_slowly(epoch: u64, handle: Handle) -> Result {
    let region = update(epoch, handle, |slot| {
        if let Some(region) = slot.push() {
            return Ok(region);
        }
        slot.refuse();
        let name = handles::name(handle);
        Err(match slot.open % REFUSED {
            MAX_DEPTH => Fault::Depth.because(format_args!(
                "{name:?} is open {MAX_DEPTH} times on this thread; deeper calls are not timed"
            )),
            _ => Fault::Depth.dropping_call(format_args!(
                "a call of {name:?} is not timed, because the one around it was refused"
            )),
        })
    })?;
    enter(epoch, handle, region)
}

#[cold]
#[inline(never)]
fn end_slowly(epoch: u64, handle: Handle) -> Result {
    // Checked first, because this end may come from inside the profiler, as its begin did.
    let consume = |thread: &mut thread::Thread| {
        let slot = thread.slots.get_mut(handles::index(handle))?;
        slot.open = slot.open.checked_sub(REFUSED)?;
        Some(Ok(()))
    };
    thread::peek(epoch, consume)
        .unwrap_or_else(|| update(epoch, handle, |_| Err(unmatched(&handles::name(handle)))))
}

pub(crate) fn unmatched(name: &str) -> Fault {
    Fault::UnmatchedEnd.because(format_args!(
        "an end of {name:?} has no matching begin on this thread"
    ))
}

/// Lends out the slot of `handle`, having caught up with the table if need be.
fn update<T>(epoch: u64, handle: Handle, work: impl FnOnce(&mut Slot) -> Result<T>) -> Result<T> {
    thread::update(epoch, |thread| {
        let (slots, index) = (&mut thread.slots, handles::index(handle));
        if index >= slots.len() {
            handles::with(epoch, |table| {
                table.get(handle)?;
                let regions = table.regions(slots.len());
                slots.try_reserve(regions.len())?;
                slots.extend(regions.map(|region| Slot { region, open: 0 }));
                Ok(())
            })?;
        }
        work(&mut slots[index])
    })
}

/// What a guard holds: the low half of its session's epoch above its handle, or 0 for no call.
pub(crate) type Call = i64;

/// Begins the call of a guard, which must also end one that was refused.
#[inline(always)]
pub(crate) fn begin_guarded(epoch: u64, handle: Handle) -> Call {
    let begun = begin(epoch, handle);
    let awaits_end = begun.is_ok()
        || peek(epoch, handle, |slot| {
            (slot.open >= REFUSED).then_some(slot.region)
        })
        .is_some();
    or_warn(begun);
    if awaits_end {
        (epoch << 32) as Call | handle
    } else {
        0
    }
}

/// Ends the call of a guard, unless its session is over.
#[inline(always)]
pub(crate) fn end_guarded(call: Call) {
    let epoch = internal::epoch();
    if call != 0 && epoch != 0 && epoch as u32 == (call >> 32) as u32 {
        or_warn(end(epoch, Handle::from(call as u32)));
    }
}
