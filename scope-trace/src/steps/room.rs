//! Asks for memory before it is used, because an allocation that fails aborts the program.

use std::io;

use super::path::MAX_DEPTH;
use crate::os::can_allocate;

/// Covers the buffers of fixed size and the small allocations between two checks.
const SPARE: usize = 4 << 20;

/// Fails unless `bytes` can be had, with some to spare.
pub(crate) fn require(bytes: usize) -> io::Result<()> {
    if can_allocate(bytes.saturating_add(SPARE)) {
        Ok(())
    } else {
        Err(io::ErrorKind::OutOfMemory.into())
    }
}

/// Makes room for `more` bytes at the end of `buffer`, with some to spare if it had to grow.
pub(super) fn grow(buffer: &mut Vec<u8>, more: usize) -> io::Result<()> {
    if buffer.capacity() - buffer.len() >= more {
        return Ok(());
    }
    buffer.try_reserve(more)?;
    require(0)
}

/// A bound on what an export or a table keeps for these names: each segment becomes a path.
pub(super) fn for_names<'a>(names: impl Iterator<Item = &'a str>) -> usize {
    let cost = |name: &str| name.split('/').take(MAX_DEPTH).count() * (1024 + 4 * name.len());
    names.map(cost).fold(0, usize::saturating_add)
}
