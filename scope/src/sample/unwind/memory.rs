//! Reads memory that a broken stack or table may point at, and never faults.

use crate::sample::system::is_readable;

/// No system has smaller pages.
const PAGE: u64 = 4096;

/// Lasts for one walk, during which the thread that owns the stack stands still.
#[derive(Debug, Default)]
pub(super) struct Memory {
    /// The pages that were last found readable, plus one. A frame may lie across two.
    known: [u64; 2],
}

impl Memory {
    pub(super) fn word(&mut self, address: u64) -> Option<u64> {
        let page = address / PAGE + 1;
        if !address.is_multiple_of(8) || address < PAGE {
            return None;
        }
        if !self.known.contains(&page) {
            is_readable(address).then_some(())?;
            self.known = [page, self.known[0]];
        }
        // SAFETY: the word is aligned, and the kernel has just read from its page.
        Some(unsafe { (address as *const u64).read_volatile() })
    }
}
