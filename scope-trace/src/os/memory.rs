//! Asks for memory before it is used.

use std::sync::atomic::{Ordering, compiler_fence};

use super::shield::{interrupted_allocator, shielded};

/// Whether `bytes` can be had. Small allocations abort when they fail, so callers ask first.
///
/// Shielded code gets none in a signal handler that interrupted the allocator.
pub fn can_allocate(bytes: usize) -> bool {
    let mut probe = Vec::<u8>::new();
    let granted = !interrupted_allocator() && probe.try_reserve_exact(bytes).is_ok();
    std::hint::black_box(&mut probe);
    granted
}

/// Makes room for one more item, for code that is not shielded. Returns whether there is room.
#[inline]
pub fn reserve_one<T>(items: &mut Vec<T>) -> bool {
    items.len() < items.capacity()
        || shielded(|| !interrupted_allocator() && items.try_reserve(1).is_ok())
}

/// Pushes after [`reserve_one`], so that a signal handler finds the item whole or not at all.
#[inline]
pub fn push_whole<T>(items: &mut Vec<T>, item: T) {
    items.spare_capacity_mut()[0].write(item);
    compiler_fence(Ordering::SeqCst);
    // SAFETY: the item after the last has just been written.
    unsafe { items.set_len(items.len() + 1) };
}
