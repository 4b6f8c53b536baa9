//! Starting, saving and querying the session from Fortran or C.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use arrayvec::ArrayVec;
use scope::internal::{self, Owner, Started, State};
use scope::{Config, Region};
use scope_trace::os::interrupted_allocator;
use scope_trace::tree::Stats;

use crate::epoch::{self, SWITCHED_OFF};
use crate::handles::{self, Handle};
use crate::status::{Fault, Result, was_said};

const MAX_PREFIX: usize = 512;
/// Covers the small allocations of one operation. The large ones can fail without aborting.
const WORKING_MEMORY: usize = 32 << 10;

/// Refuses an operation on the whole session that would hang or abort the program.
fn check_can_work() -> Result {
    if internal::may_hold_lock() {
        return Err(Fault::Io.because(
            "called from a signal handler or an allocator while the profiler was at work on this \
             thread; nothing was done",
        ));
    }
    internal::unrecorded(|| {
        if interrupted_allocator() {
            return Err(Fault::Io.because(
                "called from a signal handler that interrupted malloc; nothing was done",
            ));
        }
        if !internal::can_allocate(WORKING_MEMORY) {
            return Err(Fault::NoMemory.because("no memory is left to work in; nothing was done"));
        }
        Ok(())
    })
}

/// Runs `work` in the session's epoch, unless the session is switched off.
#[inline(always)]
pub(crate) fn when_recording<T: Default>(work: impl FnOnce(u64) -> Result<T>) -> Result<T> {
    match internal::epoch() {
        0 => epoch::required().map(|_| T::default()),
        epoch => work(epoch),
    }
}

/// Like [`when_recording`], for a query, which a session still answers after it has ended.
pub(crate) fn when_measured<T: Default>(query: impl FnOnce() -> Result<T>) -> Result<T> {
    check_can_work()?;
    match handles::latest_epoch() {
        0 => Err(Fault::inactive()),
        SWITCHED_OFF => Ok(T::default()),
        _ => internal::unrecorded(query),
    }
}

pub(crate) fn init(prefix: &[u8], rank: Option<i64>) -> Result {
    check_can_work()?;
    let mut config = Config::new(path(prefix)?);
    if let Some(rank) = rank {
        if !(0..=i32::MAX.into()).contains(&rank) {
            return Err(Fault::InvalidArgument.because(format_args!(
                "the rank is {rank}, but must be from 0 to {}",
                i32::MAX
            )));
        }
        config = config.rank(rank as u32);
    }
    if cfg!(unix) && internal::now_ns() == 0 {
        return Err(Fault::NoClock.because("the monotonic clock cannot be read"));
    }
    let started = internal::start(config, Owner::Native)?;
    epoch::set_switched_off(matches!(started, Started::Disabled));
    // Drops the handles of the session before, also if this one never registers any.
    handles::latest_epoch();
    Ok(())
}

fn path(prefix: &[u8]) -> Result<PathBuf> {
    let length = prefix.len();
    if !(1..=MAX_PREFIX).contains(&length) {
        return Err(Fault::InvalidArgument.because(format_args!(
            "the prefix has {length} bytes, but must have 1 to {MAX_PREFIX}"
        )));
    }
    if prefix.contains(&0) {
        return Err(Fault::InvalidArgument.because("the prefix contains a NUL character"));
    }
    #[cfg(unix)]
    return Ok(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(prefix).into());
    #[cfg(not(unix))]
    return Ok(crate::text::whole(prefix).as_ref().into());
}

pub(crate) fn flush() -> Result {
    when_recording(|_| {
        check_can_work()?;
        Ok(latest()?.flush()?)
    })
}

pub(crate) fn reset() -> Result {
    when_recording(|_| {
        check_can_work()?;
        let Some(state) = ours() else { return Ok(()) };
        match &state.open_regions()[..] {
            [] => Ok(state.reset()?),
            open => {
                Err(Fault::OpenScopes.because(format_args!("cannot reset with {}", Open(open))))
            }
        }
    })
}

pub(crate) fn finalize() -> Result {
    epoch::set_switched_off(false);
    if epoch::current().is_none() {
        return Ok(());
    }
    check_can_work()?;
    let Some(state) = ours() else { return Ok(()) };
    match &state.finish()?[..] {
        [] => Ok(()),
        // The leak that left them open has been pointed out already.
        open @ &[first, ..] if open.iter().copied().all(was_said) => {
            Err(Fault::OpenScopes
                .once_for(first, format_args!("the times leave out {}", Open(open))))
        }
        open => Err(Fault::OpenScopes.because(format_args!("the times leave out {}", Open(open)))),
    }
}

/// The completed calls of a region, and how many more are open.
pub(crate) fn stats(handle: Handle) -> Result<(Stats, u64)> {
    when_measured(|| Ok(latest()?.stats(handles::entry(handle)?.0)))
}

fn latest() -> Result<Arc<State>> {
    internal::latest().ok_or_else(Fault::inactive)
}

/// The session, unless it is a Rust host's, which a kernel may neither wipe nor stop.
fn ours() -> Option<Arc<State>> {
    internal::latest().filter(|state| state.owner() != Owner::Rust)
}

/// Lists open calls.
struct Open<'a>(&'a [Region]);

impl fmt::Display for Open<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 4;
        let count = self.0.len();
        write!(f, "{count} open call{}:", if count == 1 { "" } else { "s" })?;
        let mut shown = ArrayVec::<Region, SHOWN>::new();
        for &region in self.0 {
            if shown.contains(&region) {
                continue;
            }
            let comma = if shown.is_empty() { "" } else { "," };
            if shown.try_push(region).is_err() {
                return f.write_str(", ...");
            }
            write!(f, "{comma} {}", internal::name_and_place(region))?;
            match self.0.iter().filter(|&&other| other == region).count() {
                1 => {}
                times => write!(f, " {times} times")?,
            }
        }
        Ok(())
    }
}
