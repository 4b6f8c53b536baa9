//! The addresses that MPI has been called from. The recorder must hear of each once, so that it
//! saves what it takes to name them.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Far more than programs have. Past that, an address may be noted again, which is only slow.
const SLOTS: usize = 1 << 13;
const PROBES: usize = 16;

/// An address is in the first slot that was free, from the one that its low bits name.
static SEEN: [AtomicU64; SLOTS] = [const { AtomicU64::new(0) }; SLOTS];

#[inline(always)]
pub fn note(address: u64) {
    if slot(address, 0).load(Relaxed) != address {
        search(address);
    }
}

#[inline(always)]
fn slot(address: u64, probe: usize) -> &'static AtomicU64 {
    // A call instruction takes at least four bytes, with its arguments.
    &SEEN[(address as usize / 4 + probe) % SLOTS]
}

#[inline(never)]
fn search(address: u64) {
    let mut slots = (0..PROBES).map(|probe| slot(address, probe));
    let found = slots.find(|slot| [0, address].contains(&slot.load(Relaxed)));
    let slot = found.unwrap_or(slot(address, 0));
    if slot.load(Relaxed) != address {
        // If that fails, as for code that was compiled at run time, the site has no name.
        scope::internal::code::note_address(address as usize);
        slot.store(address, Relaxed);
    }
}
