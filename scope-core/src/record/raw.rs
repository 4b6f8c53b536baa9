//! What the compilers' hooks and the `tracing` layer need beyond [`thread`](super::thread): the tick
//! of each event, and the layout of the fast path, which one hook repeats in assembly.

use std::mem::offset_of;

use scope_trace::log::event;

pub use super::active::EPOCH;
use super::local::{Gate, LOCAL, Local};
use super::thread::{enter_slowly, exit_otherwise, exit_slowly, stamp};
use crate::clock::Clock;
use crate::log::Cursor;

/// Where the gate lies in [`local`]. The cursor may be used while it holds the [`EPOCH`].
pub const GATE: usize = offset_of!(Local, gate);
/// What the gate holds during that use.
pub const WRITING: u64 = Gate::WRITING;
/// Where the pointer to the next free word lies.
pub const NEXT: usize = offset_of!(Local, cursor) + Cursor::OFFSETS[0];
/// Where the end of the free words lies.
pub const END: usize = offset_of!(Local, cursor) + Cursor::OFFSETS[1];
/// Where the tick of the last anchor lies.
pub const BASE: usize = offset_of!(Local, cursor) + Cursor::OFFSETS[2];
/// Where the number of ticks that the anchor covers lies.
pub const WINDOW: usize = offset_of!(Local, cursor) + Cursor::OFFSETS[3];

/// This thread's state, which lasts as long as the thread.
pub fn local() -> *const () {
    LOCAL.with(|local| std::ptr::from_ref::<Local>(local).cast())
}

/// Begins a call in the session of `epoch`. Returns its tick, if it was recorded.
#[inline(always)]
pub fn enter(epoch: u64, region: u32) -> Option<u64> {
    match stamped(epoch, event::enter(region)) {
        Some(Ok(tick)) => Some(tick),
        _ => enter_slowly(epoch, region).then(|| Clock::get().tick()),
    }
}

/// Begins a call right after `before` has recorded something. One reading of the clock serves both.
#[inline(always)]
pub fn enter_after<T>(epoch: u64, region: u32, before: impl FnOnce(i64) -> T) -> (T, bool) {
    let tick = Clock::get().tick();
    let result = before(time_of(tick));
    let is_stamped = stamp(epoch, event::enter(region), |_| tick) == Some(Ok(()));
    (result, is_stamped || enter_slowly(epoch, region))
}

/// The time of an event that this thread has just recorded at `tick`.
#[inline(always)]
pub fn time_of(tick: u64) -> i64 {
    LOCAL.with(|local| local.cursor.ns_at(tick))
}

/// Ends a call that began in the session of `epoch`, and returns the tick of that.
#[inline(always)]
pub fn exit(epoch: u64, region: u32) -> u64 {
    match stamped(epoch, event::exit(region)) {
        Some(Ok(tick)) => tick,
        Some(Err(tick)) => {
            exit_slowly(epoch, region, tick);
            tick
        }
        None => {
            let tick = Clock::get().tick();
            exit_otherwise(epoch, region);
            tick
        }
    }
}

#[inline(always)]
fn stamped(epoch: u64, tag: u32) -> Option<Result<u64, u64>> {
    let mut tick = 0;
    let result = stamp(epoch, tag, |clock| {
        tick = clock.usual_tick();
        tick
    });
    Some(result?.map(|()| tick))
}

/// About how long so many ticks take. This is floating-point arithmetic, so shield it.
pub fn nanoseconds(ticks: u64) -> u64 {
    (ticks as f64 * Clock::get().nominal_rate()) as u64
}

/// Whether the fast path is open on this thread, which is then not [inside](super::thread::is_inside).
#[inline(always)]
pub fn is_open(epoch: u64) -> bool {
    LOCAL.with(|local| local.gate.get() == epoch)
}

/// Whether this thread has recorded anything in the session of `epoch`.
pub fn has_recorded(epoch: u64) -> bool {
    LOCAL.with(|local| local.log.get().0 == epoch)
}

/// Whether this thread reads counters as its calls begin and end.
pub fn is_counting() -> bool {
    LOCAL.with(|local| local.is_counting.get())
}

/// Runs a few instructions, during which a signal handler's calls are dropped.
#[inline(always)]
pub fn exclusively<T>(work: impl FnOnce() -> T) -> T {
    LOCAL.with(|local| {
        let gate = local.gate.get();
        local.gate.set(Gate::WRITING);
        let result = work();
        local.gate.set(gate);
        result
    })
}
