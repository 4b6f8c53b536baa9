//! Which session is under way. Each has a number, its epoch, that tells it from those before.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use scope::internal;

use crate::status::{Fault, Result};

/// Stands in for the epoch of a session that the settings switched off.
pub(crate) const SWITCHED_OFF: u64 = u64::MAX;

/// Programs treat a bad status as fatal, so in a session that is switched off all calls succeed.
static IS_SWITCHED_OFF: AtomicBool = AtomicBool::new(false);

pub(crate) fn set_switched_off(is_off: bool) {
    IS_SWITCHED_OFF.store(is_off, Relaxed);
}

/// The epoch of the session between `init` and `finalize`, which may be [`SWITCHED_OFF`].
pub(crate) fn current() -> Option<u64> {
    match internal::epoch() {
        0 => IS_SWITCHED_OFF.load(Relaxed).then_some(SWITCHED_OFF),
        epoch => Some(epoch),
    }
}

/// Like [`current`], for a call that fails without a session.
pub(crate) fn required() -> Result<u64> {
    current().ok_or_else(Fault::inactive)
}
