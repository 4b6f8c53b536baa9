//! Asks for memory before it is used.

/// Whether `bytes` can be had. Small allocations abort when they fail, so callers ask first.
pub fn can_allocate(bytes: usize) -> bool {
    let mut probe = Vec::<u8>::new();
    let granted = probe.try_reserve_exact(bytes).is_ok();
    std::hint::black_box(&mut probe);
    granted
}
