//! The hot path: beginning and ending a call by handle, in the recording session of `epoch`.

use scope::{Region, internal};

use crate::handles::{self, Handle};
use crate::site::Site;
use crate::slot::{Slot, Step, Verdict};
use crate::status::{Fault, Result, or_warn};
use crate::{named, overflow, thread};

#[inline(always)]
pub(crate) fn begin(epoch: u64, handle: Handle) -> Result {
    match thread::step(epoch, handle, Step::Begin) {
        Some(region) => enter(epoch, handle, region),
        None => begin_slowly(epoch, handle),
    }
}

/// Ends this thread's innermost call of the region.
#[inline(always)]
pub(crate) fn end(epoch: u64, handle: Handle) -> Result {
    let Some(region) = thread::step(epoch, handle, Step::End) else {
        return end_slowly(epoch, handle);
    };
    internal::exit(epoch, region);
    Ok(())
}

/// The handle for a begin by name, whose call is lost if the name cannot be registered.
#[inline(always)]
pub(crate) fn handle_to_begin(epoch: u64, site: Site) -> Result<Handle> {
    named::look_up(epoch, site).inspect_err(count_if_dropped)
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
    thread::step(epoch, handle, Step::End);
    thread::step(epoch, handle, Step::Refuse);
    if internal::is_inside() || internal::epoch() != epoch {
        return Fault::inactive();
    }
    let name = handles::name(handle);
    Fault::NoMemory.dropping_call(format_args!(
        "no room for a call of {name:?}; the trace counts the calls that are dropped"
    ))
}

#[cold]
#[inline(never)]
fn begin_slowly(epoch: u64, handle: Handle) -> Result {
    let here = 0_u8;
    let stack = std::hint::black_box(&raw const here).addr();
    let (region, verdict) = match thread::admit(epoch, handle, stack) {
        Some(admitted) => admitted,
        None => {
            with_slot(epoch, handle, |slot| Ok(slot.admit(stack))).inspect_err(count_if_dropped)?
        }
    };
    match verdict {
        Verdict::Timed => {}
        Verdict::Leaking => overflow::leaking(region),
        Verdict::GivingUp(count) => overflow::give_up(region, count),
        Verdict::TooDeep => return Err(overflow::too_deep(region)),
        Verdict::InsideRefused => {
            internal::count_dropped();
            let name = handles::name(handle);
            return Err(Fault::Depth.dropping_call(format_args!(
                "a call of {name:?} is not timed, because the one around it was refused"
            )));
        }
    }
    enter(epoch, handle, region)
}

/// For a begin that failed before it reached the recorder, which counts its own refusals.
fn count_if_dropped(fault: &Fault) {
    if matches!(fault, Fault::NoMemory | Fault::Inactive) {
        internal::count_dropped();
    }
}

#[cold]
#[inline(never)]
fn end_slowly(epoch: u64, handle: Handle) -> Result {
    match thread::step(epoch, handle, Step::EndRefused) {
        Some(_) => Ok(()),
        None => with_slot(epoch, handle, |_| {
            Err(Fault::unmatched(&handles::name(handle)))
        }),
    }
}

/// Lends out the slot of `handle`, having caught up with the table if need be.
fn with_slot<T>(epoch: u64, handle: Handle, work: impl FnOnce(&Slot) -> Result<T>) -> Result<T> {
    thread::update(epoch, |thread| {
        let (slots, index) = (&mut thread.slots, handles::index(handle));
        if index >= slots.len() {
            handles::with(epoch, |table| {
                table.get(handle)?;
                let regions = table.regions(slots.len());
                thread::reserve(slots, regions.len())?;
                slots.extend(regions.map(Slot::new));
                Ok(())
            })?;
        }
        work(&slots[index])
    })
}

/// What a guard holds: the low half of its session's epoch above its handle, or 0 for no call.
pub(crate) type Call = i64;

/// Begins the call of a guard, which must also end one that was refused.
#[inline(always)]
pub(crate) fn begin_guarded(epoch: u64, handle: Handle) -> Call {
    let awaits_end = or_warn(begin(epoch, handle)).is_some() || was_refused(epoch, handle);
    if awaits_end {
        (epoch << 32) as Call | handle
    } else {
        0
    }
}

/// A begin that failed before it reached a slot, on a bad handle say, is not counted at all.
#[cold]
fn was_refused(epoch: u64, handle: Handle) -> bool {
    let step = |step| thread::step(epoch, handle, step);
    step(Step::EndRefused)
        .and_then(|_| step(Step::Refuse))
        .is_some()
}

/// Ends the call of a guard, unless its session is over.
#[inline(always)]
pub(crate) fn end_guarded(call: Call) {
    let epoch = internal::epoch();
    if call != 0 && epoch != 0 && epoch as u32 == (call >> 32) as u32 {
        or_warn(end(epoch, Handle::from(call as u32)));
    } else if call < 0 && call == of_region(epoch, call as u32) && epoch != 0 {
        internal::exit(epoch, Region::from_id(call as u32));
    }
}

/// What a guard holds whose region has no handle: the same with the region's id, and negative.
#[inline(always)]
pub(crate) fn of_region(epoch: u64, region: u32) -> Call {
    Call::MIN | (epoch << 32) as Call | Call::from(region)
}
