//! The checksum of a file, put together from those of its parts.
//!
//! Most of a file is calls, which are read or written anyway. Summing them while they are in the
//! cache saves a pass, so only what lies between them is read here.

use std::io::{self, Read};
use std::ops::Range;
use std::sync::LazyLock;

use crc32fast::Hasher;
use rayon::prelude::*;
use scope_trace::spx::Checksum;

use super::file::Handle;

const BYTES_PER_TASK: u64 = 1 << 20;
/// A shorter column is cheaper to read again with its neighbours than to leave out from among them.
const FEWEST_NUMBERS: u64 = 1024;

/// Consecutive bytes of a file, whose checksum is known.
#[derive(Clone, Debug)]
pub(crate) struct Summed {
    bytes: Range<u64>,
    hasher: Hasher,
}

impl Summed {
    /// For a column of so many `numbers` from the byte `start` on, if that is worth while.
    pub(crate) fn column(start: u64, numbers: u64) -> Option<Self> {
        (numbers >= FEWEST_NUMBERS).then(|| Self {
            bytes: start..start,
            hasher: Hasher::new(),
        })
    }

    /// Adds the numbers that come next in the file.
    pub(crate) fn add(&mut self, numbers: &[i64]) {
        self.hasher.update(bytemuck::cast_slice(numbers));
        self.bytes.end += size_of_val(numbers) as u64;
    }

    fn read(file: &Handle, bytes: Range<u64>) -> io::Result<Self> {
        // A third of a profile can be a hole, which is slower to read than what is in memory.
        static ZEROS: LazyLock<Option<Checksum>> =
            LazyLock::new(|| Checksum::of(io::repeat(0).take(BYTES_PER_TASK)).ok());
        let is_hole = bytes.end - bytes.start == BYTES_PER_TASK && file.is_hole(bytes.clone());
        let Checksum { crc, length } = match is_hole.then(|| *ZEROS).flatten() {
            Some(zeros) => zeros,
            None => Checksum::of(file.range(bytes.clone()))?,
        };
        let hasher = Hasher::new_with_initial_len(crc, length);
        Ok(Self { bytes, hasher })
    }
}

impl Handle {
    /// The checksum of its first `length` bytes. What is not among the `known` parts, which must
    /// not overlap, is read in parallel.
    pub(crate) fn checksum(&self, length: u64, mut known: Vec<Summed>) -> io::Result<Checksum> {
        known.sort_unstable_by_key(|part| part.bytes.start);
        let starts = [0].into_iter().chain(known.iter().map(|it| it.bytes.end));
        let ends = known.iter().map(|it| it.bytes.start).chain([length]);
        let tasks = Vec::from_iter(starts.zip(ends).flat_map(|(start, end)| {
            let firsts = (start..end).step_by(BYTES_PER_TASK as usize);
            firsts.map(move |first| first..end.min(first + BYTES_PER_TASK))
        }));
        let rest = tasks.into_par_iter().map(|it| Summed::read(self, it));
        known.extend(rest.collect::<io::Result<Vec<_>>>()?);
        known.sort_by_key(|part| part.bytes.start);

        let mut whole = Hasher::new();
        known.iter().for_each(|part| whole.combine(&part.hasher));
        let crc = whole.finalize();
        Ok(Checksum { length, crc })
    }
}
