//! Remembers something about each OpenMP construct, which is known by an address in its code.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

const BITS: u32 = 14;
/// Past this many taken places, a key is not remembered.
const MOST_PROBES: usize = 64;

/// A table that only grows, and is read without a lock. Neither keys nor values are 0.
pub(super) struct ByAddress([Entry; 1 << BITS]);

struct Entry {
    key: AtomicUsize,
    value: AtomicUsize,
}

impl ByAddress {
    pub(super) const fn new() -> Self {
        Self(
            [const {
                Entry {
                    key: AtomicUsize::new(0),
                    value: AtomicUsize::new(0),
                }
            }; 1 << BITS],
        )
    }

    /// The value of `key`. Several threads may ask `find` for the same one.
    #[inline(always)]
    pub(super) fn get(&self, key: usize, find: impl FnOnce() -> Option<usize>) -> Option<usize> {
        let entry = self.probe(key, 0);
        match (entry.key.load(Relaxed), entry.value.load(Acquire)) {
            (known, value @ 1..) if known == key => Some(value),
            _ => self.search(key, find),
        }
    }

    #[cold]
    fn search(&self, key: usize, find: impl FnOnce() -> Option<usize>) -> Option<usize> {
        let is_ours = |entry: &&Entry| match entry.key.load(Relaxed) {
            0 => (entry.key.compare_exchange(0, key, Relaxed, Relaxed))
                .map_or_else(|known| known == key, |_| true),
            known => known == key,
        };
        let mut probes = (0..MOST_PROBES).map(|step| self.probe(key, step));
        let Some(entry) = probes.find(is_ours) else {
            return find();
        };
        match entry.value.load(Acquire) {
            0 => find().inspect(|&value| entry.value.store(value, Release)),
            value => Some(value),
        }
    }

    #[inline(always)]
    fn probe(&self, key: usize, step: usize) -> &Entry {
        let first = key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (usize::BITS - BITS);
        &self.0[(first + step) % self.0.len()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_found_once_and_a_full_table_still_answers() {
        static TABLE: ByAddress = ByAddress::new();
        let keys = |count: usize| (1..=count).map(|index| 0x40_0000 + 16 * index);
        keys(4000).for_each(|key| assert_eq!(TABLE.get(key, || Some(key + 1)), Some(key + 1)));
        keys(4000).for_each(|key| assert_eq!(TABLE.get(key, || None), Some(key + 1)));
        keys(20_000).for_each(|key| assert_eq!(TABLE.get(key, || Some(key + 1)), Some(key + 1)));
    }
}
