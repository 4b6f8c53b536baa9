//! The recording that annotations write to.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use scope_trace::os::Latch;

use super::recording::Recording;

/// Whether this build can have a session at all. WebAssembly has no clock or files to make one of.
pub const CAN_RECORD: bool = !cfg!(any(scope_off, target_family = "wasm"));

/// The epoch of `ACTIVE`, or 0.
pub static EPOCH: AtomicU64 = AtomicU64::new(0);
pub static ACTIVE: Latch<Option<Arc<Recording>>> = Latch::new(None);
/// Calls that were dropped where no lock could be taken, and that the recording has yet to hear of.
static UNCOUNTED: AtomicU64 = AtomicU64::new(0);

/// Tells sessions apart, and is 0 while there is none.
#[inline(always)]
pub fn epoch() -> u64 {
    if CAN_RECORD { EPOCH.load(Relaxed) } else { 0 }
}

/// Makes `recording` the one that annotations write to.
pub fn activate(recording: Option<Arc<Recording>>) {
    let mut active = ACTIVE.write();
    let new = recording.as_ref().map_or(0, |recording| recording.epoch);
    if new != epoch() {
        set_epoch(new);
    }
    *active = recording;
}

pub(super) fn set_epoch(epoch: u64) {
    UNCOUNTED.store(0, Relaxed);
    EPOCH.store(epoch, Relaxed);
}

/// Counts a dropped call from anywhere.
pub(super) fn count_dropped_later() {
    UNCOUNTED.fetch_add(1, Relaxed);
}

/// Hands those counts to the recording. The caller is shielded, and holds no lock.
pub fn settle_dropped() {
    if UNCOUNTED.load(Relaxed) > 0
        && let Some(recording) = &*ACTIVE.write()
    {
        recording.count_dropped(UNCOUNTED.swap(0, Relaxed));
    }
}
