//! Connects the calling thread to the active recording.

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use scope_trace::ThreadInfo;
use scope_trace::log::{Ledger, Log, Shelf, event};
use scope_trace::os::can_allocate;
use scope_trace::side::{Record, Side};
use scope_trace::sync::Unpoisoned;

use super::recording::Recording;
use super::writer::Writer;
use crate::log::Cursor;

/// Whether this build can have a session at all. WebAssembly has no clock or files to make one of.
pub const CAN_RECORD: bool = !cfg!(any(scope_off, target_family = "wasm"));

/// The epoch of `ACTIVE`, or 0.
static EPOCH: AtomicU64 = AtomicU64::new(0);
pub static ACTIVE: Mutex<Option<Arc<Recording>>> = Mutex::new(None);

thread_local! {
    // Having no destructor, it costs no check to reach and outlives every other thread-local.
    static LOCAL: ManuallyDrop<Local> = const {
        ManuallyDrop::new(Local {
            cursor: Cursor::new(),
            open_for: Cell::new(0),
            log: Cell::new((0, 0)),
            is_inside: Cell::new(false),
            writer: Cell::new(None),
        })
    };
    static FAREWELL: Farewell = const { Farewell };
}

struct Local {
    cursor: Cursor,
    /// The epoch for which the fast path may use `cursor`, or 0 for none.
    open_for: Cell<u64>,
    /// The epoch that this thread last recorded in, and the index of its log there.
    log: Cell<(u64, usize)>,
    /// The profiler's own code is running. A profiled allocator must not re-enter it.
    is_inside: Cell<bool>,
    writer: Cell<Option<Box<Writer>>>,
}

/// Tells sessions apart, and is 0 while there is none.
#[inline(always)]
pub fn epoch() -> u64 {
    if CAN_RECORD { EPOCH.load(Relaxed) } else { 0 }
}

/// Begins a call in the session of `epoch`, which is not 0. Returns whether it was recorded.
#[inline(always)]
pub fn enter(epoch: u64, region: u32) -> bool {
    LOCAL.with(|local| {
        local.open_for.get() == epoch && local.cursor.stamp(event::enter(region)).is_ok()
    }) || enter_slowly(epoch, region)
}

/// Ends the innermost call of `region` that this thread began in the session of `epoch`.
#[inline(always)]
pub fn exit(epoch: u64, region: u32) {
    let stamped = LOCAL.with(|local| {
        (local.open_for.get() == epoch).then(|| local.cursor.stamp(event::exit(region)))
    });
    match stamped {
        Some(Ok(())) => {}
        Some(Err(tick)) => exit_slowly(epoch, region, tick),
        None => exit_detached(epoch, region),
    }
}

#[cold]
#[inline(never)]
fn enter_slowly(epoch: u64, region: u32) -> bool {
    with_writer(epoch, |writer, cursor| writer.enter(cursor, region)).unwrap_or(false)
}

#[cold]
#[inline(never)]
fn exit_slowly(epoch: u64, region: u32, tick: u64) {
    with_writer(epoch, |writer, cursor| writer.exit(cursor, region, tick));
}

/// The session is over, or the thread is ending and has already closed its writer.
#[cold]
#[inline(never)]
fn exit_detached(epoch: u64, region: u32) {
    if epoch == self::epoch() {
        exit_slowly(epoch, region, crate::clock::Clock::get().tick());
    }
}

/// Counts a call that was refused for lack of room before it reached the log.
#[cold]
pub fn count_dropped() {
    if epoch() != 0 && !is_inside() {
        unrecorded(|| {
            let active = ACTIVE.lock().unpoisoned().clone();
            active.inspect(|recording| recording.count_dropped());
        });
    }
}

/// Records side data in this thread's log, if a session is active.
#[inline(always)]
pub fn side(value: &impl Side) {
    let epoch = epoch();
    if epoch != 0 {
        value.encode(|record| append(epoch, record));
    }
}

#[inline(always)]
fn append(epoch: u64, record: Record<'_>) {
    debug_assert!(record.words.len() <= Record::MAX_WORDS);
    event::side(record, |words| {
        if !LOCAL.with(|l| l.open_for.get() == epoch && l.cursor.append(words)) {
            with_writer(epoch, |writer, cursor| writer.append(cursor, words));
        }
    });
}

/// Lends out the ledger of the active recording, with the time in order with this thread's
/// calls. The time is read under the ledger's lock, so no thread has folded beyond it.
#[inline]
pub fn with_ledger<T>(work: impl FnOnce(&mut Ledger, &dyn Fn() -> i64) -> T) -> Option<T> {
    if epoch() == 0 || is_inside() {
        return None;
    }
    let now = || LOCAL.with(|local| local.cursor.now_ns());
    unrecorded(|| {
        Some(
            ACTIVE
                .lock()
                .unpoisoned()
                .as_ref()?
                .book
                .ledger(|ledger| work(ledger, &now)),
        )
    })
}

/// Whether this thread is running the profiler's own code, perhaps with a lock held.
#[inline]
pub fn is_inside() -> bool {
    LOCAL.with(|local| local.is_inside.get())
}

/// Runs the profiler's own code. Annotations that it reaches, in an allocator say, do nothing.
#[inline]
pub fn unrecorded<T>(work: impl FnOnce() -> T) -> T {
    struct Leave(u64);
    impl Drop for Leave {
        #[inline]
        fn drop(&mut self) {
            LOCAL.with(|local| {
                local.is_inside.set(false);
                local.open_for.set(self.0);
            });
        }
    }
    let _leave = LOCAL.with(|l| (!l.is_inside.replace(true)).then(|| Leave(l.open_for.take())));
    work()
}

#[cold]
fn with_writer<T>(epoch: u64, write: impl FnOnce(&mut Writer, &Cursor) -> T) -> Option<T> {
    if is_inside() || epoch != self::epoch() {
        return None;
    }
    let _errno = crate::os::KeepErrno::here();
    LOCAL.with(|local| {
        let result = unrecorded(|| {
            let mut writer = local.writer_for(epoch)?;
            let result = write(&mut writer, &local.cursor);
            local.writer.set(Some(writer));
            Some(result)
        });
        local.open_for.set(if result.is_some() { epoch } else { 0 });
        result
    })
}

impl Local {
    fn writer_for(&self, epoch: u64) -> Option<Box<Writer>> {
        let (last_epoch, index) = self.log.get();
        if let Some(writer) = self.writer.take().filter(|_| last_epoch == epoch) {
            return Some(writer);
        }
        self.cursor.set_chunk(None);
        let recording = ACTIVE
            .lock()
            .unpoisoned()
            .clone()
            .filter(|it| it.epoch == epoch)?;
        let index = match last_epoch == epoch {
            _ if !can_allocate(16 << 10) => None,
            true => Some(index),
            false => recording
                .book
                .add_log(Log::new(this_thread(), Shelf::default())),
        };
        let Some(index) = index else {
            recording.count_dropped();
            return None;
        };
        self.log.set((epoch, index));
        if FAREWELL.try_with(|_| ()).is_err() {
            // A thread-local's destructor records after ours has run.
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
    fn drop(&mut self) {
        detach();
    }
}

/// Closes this thread's writer. If the thread records again, it goes on with the same log.
fn detach() {
    if is_inside() {
        return;
    }
    LOCAL.with(|local| {
        local.open_for.set(0);
        unrecorded(|| match local.writer.take() {
            Some(writer) if local.log.get().0 == epoch() => writer.close(&local.cursor),
            _ => local.cursor.set_chunk(None),
        });
    });
}

/// Frees the chunk that this thread had in a session that is over. The other threads free theirs
/// when they end or next record.
pub fn release_writer() {
    LOCAL.with(|local| {
        local.cursor.set_chunk(None);
        local.writer.set(None);
    });
}

/// Makes `recording` the one that annotations write to.
pub fn activate(recording: Option<Arc<Recording>>) {
    let mut active = ACTIVE.lock().unpoisoned();
    EPOCH.store(
        recording.as_ref().map_or(0, |recording| recording.epoch),
        Relaxed,
    );
    *active = recording;
}

/// In the child of a fork, lets go of the parent's recording without touching it.
#[cfg(unix)]
pub fn disown() {
    EPOCH.store(0, Relaxed);
    LOCAL.with(|local| {
        local.open_for.set(0);
        std::mem::forget(local.writer.take());
    });
}
