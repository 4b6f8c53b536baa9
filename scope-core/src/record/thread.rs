//! Connects the calling thread to the active recording.

use scope_trace::ThreadInfo;
use scope_trace::log::{Log, Shelf, event};
use scope_trace::os::{self, can_allocate};
use scope_trace::side::{EdgeReading, ForkId, Record, Side};

use super::active;
pub use super::active::{ACTIVE, CAN_RECORD, activate, epoch, settle_dropped};
use super::counting::Unprepared;
pub use super::inside::{
    Forking, abandon_interrupted, briefly, is_inside, may_hold_lock, unrecorded,
};
use super::local::{Gate, LOCAL, Local};
pub(crate) use super::shared::known_region;
pub use super::shared::{with_ledger, with_registry};
use super::writer::Writer;
use crate::clock::{Clock, now_ns};
use crate::log::Cursor;

/// How long calls are dropped unasked once memory has run out. Asking costs twenty calls' time.
const REST_NS: i64 = 20_000;

thread_local!(static FAREWELL: Farewell = const { Farewell });
thread_local!(static SPARES_LOADER: std::cell::Cell<bool> = const { std::cell::Cell::new(false) });

/// Says that the holder of the loader's lock may be waiting for this thread, as when a library's
/// constructor forks a team. glibc takes that lock to register a thread-local's destructor.
#[inline(always)]
pub fn spare_loader() {
    SPARES_LOADER.set(true);
}

/// Begins a call in the session of `epoch`, which is not 0. Returns whether it was recorded.
#[inline(always)]
pub fn enter(epoch: u64, region: u32) -> bool {
    stamp(epoch, event::enter(region), Clock::usual_tick) == Some(Ok(()))
        || enter_slowly(epoch, region)
}

/// Ends the innermost call of `region` that this thread began in the session of `epoch`.
#[inline(always)]
pub fn exit(epoch: u64, region: u32) {
    match stamp(epoch, event::exit(region), Clock::usual_tick) {
        Some(Ok(())) => {}
        Some(Err(tick)) => exit_slowly(epoch, region, tick),
        None => exit_otherwise(epoch, region),
    }
}

/// The fast path. Nothing means that the gate is not at `open`.
///
/// Reading the clock takes most of its time, and a signal handler that interrupts that can still
/// record: whoever reads the log keeps the times in the order of the words.
#[inline(always)]
pub(super) fn stamp(
    open: u64,
    tag: u32,
    read: impl FnOnce(&Clock) -> u64,
) -> Option<Result<(), u64>> {
    LOCAL.with(|local| {
        (local.gate.get() == open).then(|| {
            let tick = read(local.cursor.clock());
            local.writing(open, |cursor| cursor.stamp_at(tick, tag))
        })
    })
}

/// The same with any clock.
#[inline(always)]
fn stamp_any(epoch: u64, tag: u32) -> Option<Result<(), u64>> {
    stamp(LOCAL.with(|local| local.open_for(epoch)), tag, Clock::tick)
}

#[cold]
#[inline(never)]
pub(super) fn enter_slowly(epoch: u64, region: u32) -> bool {
    let is_recorded = enter_anyhow(epoch, region);
    if is_recorded && LOCAL.with(|local| local.is_counting.get()) {
        count(epoch, region, false, || ());
    }
    is_recorded
}

#[inline(always)]
fn enter_anyhow(epoch: u64, region: u32) -> bool {
    let is_stamped = || stamp_any(epoch, event::enter(region)) == Some(Ok(()));
    if is_stamped() {
        return true;
    }
    let rests_until_ns = LOCAL.with(|local| local.rests_until_ns.get());
    if is_inside() || (rests_until_ns != 0 && now_ns() < rests_until_ns) {
        count_dropped_later(epoch);
        return false;
    }
    let is_ready = with_writer(epoch, |writer, cursor| {
        let is_ready = writer.prepare(cursor);
        if !is_ready && !writer.has_journal() && !os::interrupted_allocator() {
            LOCAL.with(|local| local.rests_until_ns.set(now_ns() + REST_NS));
        }
        is_ready
    });
    // The call begins after all of that, unless the thread was held up until the anchor expired.
    is_ready == Some(true)
        && (is_stamped()
            || with_writer(epoch, |writer, cursor| writer.enter(cursor, region)) == Some(true))
}

#[cold]
#[inline(never)]
pub(super) fn exit_slowly(epoch: u64, region: u32, tick: u64) {
    if is_inside() {
        return count_dropped_later(epoch);
    }
    with_writer(epoch, |writer, cursor| writer.exit(cursor, region, tick));
}

/// The clock is not the usual one, counters are read, the session is over, or the gate is closed or
/// busy.
#[cold]
#[inline(never)]
pub(super) fn exit_otherwise(epoch: u64, region: u32) {
    match LOCAL.with(|local| local.is_counting.get()) {
        true => count(epoch, region, true, || exit_anyhow(epoch, region)),
        false => exit_anyhow(epoch, region),
    }
}

/// Reads the counters for a call of `region`, and records them after what `then` records.
#[inline(never)]
fn count(epoch: u64, region: u32, is_end: bool, then: impl FnOnce()) {
    let read = || LOCAL.with(|local| local.with_counting(epoch, |it| it.read(region)));
    let mut reading = read();
    // The gate may be closed too, as it is while polls are folded.
    if let None | Some(Err(Unprepared)) = reading {
        with_writer(epoch, |_, _| {
            LOCAL.with(|local| local.prepare_counting(region))
        });
        reading = read();
    }
    then();
    if let Some(Ok(Some(reading))) = reading {
        let edge = EdgeReading {
            region,
            is_end,
            reading,
        };
        edge.encode(|record| append(epoch, record));
    }
}

#[inline(always)]
fn exit_anyhow(epoch: u64, region: u32) {
    match stamp_any(epoch, event::exit(region)) {
        Some(Err(tick)) => exit_slowly(epoch, region, tick),
        None if epoch == self::epoch() => exit_slowly(epoch, region, Clock::get().tick()),
        _ => {}
    }
}

/// Counts a call that was refused before it reached the log.
#[cold]
pub fn count_dropped() {
    count_dropped_later(epoch());
    if !is_inside() {
        unrecorded(settle_dropped);
    }
}

/// Shielded code is ours, so the calls that an allocator makes for it are not the program's.
fn count_dropped_later(epoch: u64) {
    if epoch != 0 && epoch == self::epoch() && !os::is_shielded() {
        active::count_dropped_later();
    }
}

/// Records side data in this thread's log, if a session is active.
#[inline(always)]
pub fn side(value: &impl Side) {
    let epoch = epoch();
    if epoch != 0 {
        side_in(epoch, value);
    }
}

/// The same in the session of `epoch`, which is not 0. Returns whether it was recorded.
#[inline(always)]
pub(crate) fn side_in(epoch: u64, value: &impl Side) -> bool {
    value.encode(
        #[inline(always)]
        |record| append(epoch, record),
    )
}

/// The time that an enter or exit of this thread would get now.
#[inline(always)]
pub fn now_in_order() -> i64 {
    LOCAL.with(|local| local.cursor.now_ns())
}

/// This thread's native id, which takes a system call only once in the session of `epoch`.
#[inline(always)]
pub fn native_id(epoch: u64) -> u64 {
    LOCAL.with(|local| {
        if local.native_id.get().1 != epoch {
            local.native_id.set((crate::os::thread_id(), epoch));
        }
        local.native_id.get().0
    })
}

/// Numbers this thread's next fork.
#[inline(always)]
pub(crate) fn next_fork() -> ForkId {
    LOCAL.with(|local| {
        local.fork.set(local.fork.get().next());
        local.fork.get()
    })
}

#[inline(always)]
fn append(epoch: u64, record: Record<'_>) -> bool {
    debug_assert!(record.words.len() <= Record::MAX_WORDS);
    event::side(
        record,
        #[inline(always)]
        |words| {
            // `LOCAL.with` would not be inlined around this much, and the lengths would be lost.
            // SAFETY: it has no destructor, and so lives as long as the thread that is using it here.
            #[allow(unsafe_code)]
            let local = unsafe { &*LOCAL.with(std::ptr::from_ref) };
            let gate = local.gate.get();
            let is_appended = gate & !(Gate::OTHER_CLOCK | Gate::COUNTING) == epoch
                && local.writing(
                    gate,
                    #[inline(always)]
                    |it| it.append(words),
                );
            is_appended || append_slowly(epoch, words[0], words[1])
        },
    )
}

/// The parts come apart, in registers, so that the fast path need not lay them out in memory.
#[cold]
#[inline(never)]
fn append_slowly(epoch: u64, front: &[u64], back: &[u64]) -> bool {
    with_writer(epoch, |writer, cursor| writer.append(cursor, [front, back])) == Some(true)
}

#[cold]
pub(super) fn with_writer<T>(
    epoch: u64,
    write: impl FnOnce(&mut Writer, &Cursor) -> T,
) -> Option<T> {
    if is_inside() || epoch != self::epoch() {
        return None;
    }
    LOCAL.with(|local| {
        let before = local.with_counting(epoch, |it| it.read_all()).flatten();
        let result = unrecorded(|| {
            let mut writer = local.writer_for(epoch)?;
            let result = write(&mut writer, &local.cursor);
            local.start_counting(writer.recording());
            local.writer.set(Some(writer));
            Some(result)
        });
        local.refusals.set(0);
        (local.gate).set(
            result
                .as_ref()
                .map_or(Gate::CLOSED, |_| local.open_for(epoch)),
        );
        if let Some(before) = before {
            local.with_counting(epoch, |it| it.disregard_since(&before));
        }
        result
    })
}

impl Local {
    /// The gate's value while it is open in the session of `epoch`.
    #[inline]
    fn open_for(&self, epoch: u64) -> u64 {
        let bit = |is_set: bool, bit: u64| if is_set { bit } else { 0 };
        epoch
            | bit(!self.cursor.clock().is_usual(), Gate::OTHER_CLOCK)
            | bit(self.is_counting.get(), Gate::COUNTING)
    }

    /// Keeps signal handlers off the cursor while `write` uses it. The gate is at `open`.
    #[inline(always)]
    fn writing<T>(&self, open: u64, write: impl FnOnce(&Cursor) -> T) -> T {
        self.gate.set(Gate::WRITING);
        let result = write(&self.cursor);
        self.gate.set(open);
        result
    }

    fn writer_for(&self, epoch: u64) -> Option<Box<Writer>> {
        let (last_epoch, index) = self.log.get();
        if last_epoch == epoch
            && let Some(writer) = self.writer.take()
        {
            return Some(writer);
        }
        if !os::interrupted_allocator() {
            self.writer.set(None);
            self.stop_counting();
            self.cursor.set_chunk(None);
        }
        let recording = ACTIVE.write().clone().filter(|it| it.epoch == epoch)?;
        let index = match last_epoch == epoch {
            _ if !can_allocate(16 << 10) => None,
            true => Some(index),
            false => recording
                .book
                .add_log(Log::new(this_thread(), Shelf::default())),
        };
        let Some(index) = index else {
            recording.count_dropped(1);
            return None;
        };
        self.log.set((epoch, index));
        // Ours cannot be had if it has run, and another thread-local's destructor records.
        if SPARES_LOADER.get() || FAREWELL.try_with(|_| ()).is_err() {
            crate::os::after_thread_locals(detach);
        }
        Some(Box::new(Writer::new(recording, index, &self.cursor)))
    }
}

fn this_thread() -> ThreadInfo {
    let native_id = crate::os::thread_id();
    let is_main = crate::os::is_main_thread();
    let name = crate::os::thread_name().unwrap_or_else(|| if is_main { "main" } else { "" }.into());
    ThreadInfo {
        name,
        native_id,
        is_main,
        start: 0,
        end: 0,
    }
}

/// Closes the writer of a thread that ends. Its log stays with the recording.
struct Farewell;

impl Drop for Farewell {
    #[allow(unsafe_code)]
    fn drop(&mut self) {
        // SAFETY: the thread is ending, perhaps because a signal handler has called `exit`.
        unsafe { abandon_interrupted() };
        detach();
    }
}

/// Closes this thread's writer. If the thread records again, it goes on with the same log.
fn detach() {
    if is_inside() {
        return;
    }
    LOCAL.with(|local| {
        local.gate.set(Gate::CLOSED);
        unrecorded(|| {
            if os::interrupted_allocator() {
                return;
            }
            local.stop_counting();
            match local.writer.take() {
                Some(writer) if local.log.get().0 == epoch() => {
                    writer.recording().thread_ends();
                    writer.close(&local.cursor);
                }
                _ => local.cursor.set_chunk(None),
            }
        });
    });
}

/// Has this thread take up a change to its recording at its next call, and not its next anchor.
pub fn catch_up() {
    LOCAL.with(|local| local.cursor.expire());
}

/// Frees the chunk that this thread had in a session that is over. The other threads free theirs
/// when they end or next record, and so does this one if a signal handler finished the session
/// while the fast path was writing there.
pub fn release_writer() {
    LOCAL.with(|local| {
        if !local.gate.is_busy() {
            local.cursor.set_chunk(None);
            local.writer.set(None);
            local.stop_counting();
        }
    });
}

/// In the child of a fork, lets go of the parent's recording without touching it.
#[cfg(unix)]
pub fn disown() {
    active::set_epoch(0);
    LOCAL.with(|local| {
        local.cursor.expire();
        std::mem::forget((local.writer.take(), local.counting.take()));
        local.is_counting.set(false);
    });
}
