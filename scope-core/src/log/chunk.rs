//! The zeroed, fixed-size pieces that a log is made of.
#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use memmap2::{MmapMut, MmapOptions, MmapRaw};
use scope_trace::journal::thread_file::HUGE_PAGE;
use scope_trace::log::Words;
use scope_trace::sync::AtomicU64;

/// The size of a full-grown chunk in memory: one huge page, and so one page fault.
pub(crate) const HUGE_WORDS: usize = HUGE_PAGE / 8;
/// Address space that the log leaves to the program, and to the writing of the trace.
const HEADROOM: usize = 16 << 20;

/// The bytes that a recording's chunks hold.
#[derive(Debug, Default)]
pub(crate) struct Budget(AtomicUsize);

/// Part of a [`Budget`], which goes back when this is dropped.
#[derive(Debug)]
pub(crate) struct Lease {
    budget: Arc<Budget>,
    bytes: usize,
}

impl Budget {
    pub(crate) fn lease(self: &Arc<Self>, words: usize, limit: usize) -> Option<Lease> {
        let bytes = 8 * words;
        let grown = |used: usize| used.checked_add(bytes).filter(|&total| total <= limit);
        self.0.fetch_update(Relaxed, Relaxed, grown).ok()?;
        Some(Lease {
            budget: Arc::clone(self),
            bytes,
        })
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.budget.0.fetch_sub(self.bytes, Relaxed);
    }
}

/// Words that one thread writes and any may read.
#[derive(Debug)]
pub(crate) struct Chunk {
    memory: Memory,
    _lease: Option<Lease>,
}

#[derive(Debug)]
enum Memory {
    Heap(Vec<AtomicU64>),
    /// `words` words, `skip` bytes into the mapping.
    Mapped {
        map: MmapRaw,
        skip: usize,
        words: usize,
    },
}

impl Chunk {
    /// Allocates what was leased.
    pub(crate) fn new(lease: Lease) -> Option<Self> {
        let memory = if lease.bytes == HUGE_PAGE {
            huge_page()?
        } else {
            heap(lease.bytes / 8)?
        };
        Some(Self {
            memory,
            _lease: Some(lease),
        })
    }

    /// Maps `words` words of `file`, which are preallocated and begin at a multiple of 8 bytes.
    /// The first becomes `header`, and the rest are the chunk.
    pub(crate) fn in_file(file: &File, offset: u64, words: usize, header: u64) -> io::Result<Self> {
        let map = MmapOptions::new()
            .offset(offset)
            .len(8 * words)
            .map_raw(file)?;
        fault_in(&map, 0, map.len());
        // SAFETY: the mapping starts with an aligned word, and no one else has it yet.
        unsafe { map.as_mut_ptr().cast::<u64>().write(header) };
        Ok(Self {
            memory: Memory::Mapped {
                map,
                skip: 8,
                words: words - 1,
            },
            _lease: None,
        })
    }
}

impl Words for Chunk {
    fn words(&self) -> &[AtomicU64] {
        match &self.memory {
            Memory::Heap(words) => words,
            // SAFETY: the range is aligned and inside the mapping, which lives as long as `self`
            // and is only ever accessed as atomics. Any bits are a valid `AtomicU64`.
            Memory::Mapped { map, skip, words } => unsafe {
                std::slice::from_raw_parts(map.as_mut_ptr().add(*skip).cast(), *words)
            },
        }
    }
}

fn heap(length: usize) -> Option<Memory> {
    let mut words = Vec::new();
    words.try_reserve_exact(length).ok()?;
    words.resize_with(length, || AtomicU64::new(0));
    Some(Memory::Heap(words))
}

fn huge_page() -> Option<Memory> {
    MmapMut::map_anon(HEADROOM).ok()?;
    let misalignment = |map: &MmapMut| map.as_ptr().addr().wrapping_neg() % HUGE_PAGE;
    // Recent kernels align such a mapping themselves. Otherwise twice the size holds an aligned one.
    let aligned = MmapMut::map_anon(HUGE_PAGE)
        .ok()
        .filter(|map| misalignment(map) == 0);
    let map = aligned.or_else(|| MmapMut::map_anon(2 * HUGE_PAGE).ok())?;
    let skip = misalignment(&map);
    let map = MmapRaw::from(map);
    fault_in(&map, skip, HUGE_PAGE);
    Some(Memory::Mapped {
        map,
        skip,
        words: HUGE_WORDS,
    })
}

/// Both requests are only advice. Even without a huge page, one call beats a fault for each page.
#[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
fn fault_in(map: &MmapRaw, offset: usize, bytes: usize) {
    #[cfg(target_os = "linux")]
    {
        if bytes == HUGE_PAGE {
            let _ = map.advise_range(memmap2::Advice::HugePage, offset, bytes);
        }
        let _ = map.advise_range(memmap2::Advice::PopulateWrite, offset, bytes);
    }
}
