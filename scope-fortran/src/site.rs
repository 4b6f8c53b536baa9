//! A call that gives its region by name, and a thread's cache of the handles of such calls.
//!
//! The cache stands in for a static at each place. So a name may change from call to call, and a
//! Fortran macro is one statement.

use std::sync::atomic::{Ordering::SeqCst, compiler_fence};

use scope::internal;
use scope_trace::Location;

use crate::handles::Handle;
use crate::text::{self, Spelling};

const CACHE_BITS: u32 = 8;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Side {
    #[default]
    Begin,
    End,
}

/// The arguments of one begin or end.
#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub(crate) name: &'a [u8],
    /// Empty if unknown.
    pub(crate) file: &'a [u8],
    pub(crate) line: i64,
    pub(crate) side: Side,
}

/// Tells places apart without reading the file's name, which is a literal.
pub(crate) type Place = (usize, i64, Side);

impl<'a> Site<'a> {
    #[inline(always)]
    pub(crate) fn unplaced(name: &'a [u8], side: Side) -> Self {
        Self {
            name,
            file: &[],
            line: -1,
            side,
        }
    }

    #[inline(always)]
    pub(crate) fn place(self) -> Place {
        (self.file.as_ptr().addr(), self.line, self.side)
    }

    #[inline(always)]
    fn cache_index(self) -> usize {
        const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
        let key = self.name.as_ptr().addr() as u64 ^ ((self.line as u64) << 32);
        (key.wrapping_mul(GOLDEN_RATIO) >> (64 - CACHE_BITS)) as usize ^ self.side as usize
    }
}

/// Nothing without a file, or without memory for its copies. A negative line is unknown.
pub(crate) fn location(file: &[u8], line: i64) -> Option<Location> {
    let line = i32::try_from(line)
        .ok()
        .and_then(|line| line.try_into().ok());
    (!file.is_empty() && internal::can_allocate(8 * file.len() + 4096))
        .then(|| Location::new(text::whole(file), line))
}

/// Has one entry for each index, or none before its first use.
pub(crate) struct Cache(Option<Box<[Entry; 1 << CACHE_BITS]>>);

#[derive(Default)]
struct Entry {
    /// While the entry is unused, its address is 0, which no file has.
    place: Place,
    handle: Handle,
    spelling: Spelling,
}

impl Cache {
    pub(crate) const fn new() -> Self {
        Self(None)
    }

    #[inline(always)]
    pub(crate) fn get(&self, site: Site) -> Option<Handle> {
        let entry = &self.0.as_ref()?[site.cache_index()];
        // A signal handler may replace the entry while it is compared, and then its handle changes.
        #[allow(unsafe_code)]
        // SAFETY: a reference is valid to read.
        let read_handle = || unsafe { std::ptr::read_volatile(&entry.handle) };
        let handle = read_handle();
        compiler_fence(SeqCst);
        let is_hit = entry.place == site.place() && is_spelt(&entry.spelling, site.name);
        compiler_fence(SeqCst);
        (is_hit && read_handle() == handle).then_some(handle)
    }

    /// Does nothing if there is no memory.
    pub(crate) fn allocate(&mut self) {
        let mut entries = Vec::new();
        if self.0.is_none() && entries.try_reserve_exact(1 << CACHE_BITS).is_ok() {
            entries.resize_with(1 << CACHE_BITS, Entry::default);
            self.0 = entries.try_into().ok();
        }
    }

    /// Does nothing before [`allocate`](Self::allocate).
    pub(crate) fn set(&mut self, site: Site, handle: Handle) {
        if let Some(entries) = &mut self.0 {
            entries[site.cache_index()] = Entry {
                place: site.place(),
                handle,
                spelling: text::owned_spelling(site.name),
            };
        }
    }

    pub(crate) fn clear(&mut self) {
        if let Some(entries) = &mut self.0 {
            entries.fill_with(Entry::default);
        }
    }
}

/// Compares a usual name without the call of `memcmp` that costs as much as the rest of the look-up.
#[inline(always)]
fn is_spelt(spelling: &[u8], name: &[u8]) -> bool {
    #[inline(always)]
    fn ends_match<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        a.len() == b.len()
            && a.first_chunk::<N>() == b.first_chunk()
            && a.last_chunk::<N>() == b.last_chunk()
    }
    match name.len() {
        8..16 => ends_match::<8>(spelling, name),
        4..8 => ends_match::<4>(spelling, name),
        16..=32 => ends_match::<16>(spelling, name),
        2..4 => ends_match::<2>(spelling, name),
        _ => spelling == text::spelling(name),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cached_name_misses_once_any_one_byte_of_its_buffer_changes() {
        let mut cache = Cache::new();
        cache.allocate();
        let mut buffer = [b'n'; 128];
        for length in 1..=buffer.len() {
            let get = |cache: &Cache, buffer: &[u8]| {
                cache.get(Site::unplaced(&buffer[..length], Side::Begin))
            };
            assert_eq!(get(&cache, &buffer), None, "the shorter name is cached");
            cache.set(Site::unplaced(&buffer[..length], Side::Begin), 7);
            for changed in 0..length {
                buffer[changed] = b'x';
                assert_eq!(get(&cache, &buffer), None, "byte {changed} of {length}");
                buffer[changed] = b'n';
                assert_eq!(get(&cache, &buffer), Some(7));
            }
        }
    }
}
