//! A `thread<N>` file of a journal: the chunks of logs, in the writer's byte order.
//!
//! Each chunk follows a word that has its number in the high half, and its length in words in
//! the low half. A chunk follows the one before at once, or else at the next multiple of 2 MiB.
//!
//! Files are slow to create and to delete, so a new thread goes on with the file of one that has
//! ended. A note says where. The stretch of one log lasts until that of the next begins.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use crate::log::event::word;
use crate::log::{Segment, Shelf, Stored};
use crate::sync::AtomicU64;

/// The bytes of a huge page, which a full-grown chunk is aligned to.
pub const HUGE_PAGE: usize = 2 << 20;
/// No chunk is longer than this, so a header that says so is damaged.
const MAX_WORDS: usize = 1 << 20;

/// The file of that number.
pub fn path(directory: &Path, file: u32) -> PathBuf {
    directory.join(format!("thread{file}"))
}

/// Adds the chunks that follow those of `shelf`, from some `bytes` of a file that another process
/// wrote, or is still writing. A file that was never created has none.
pub(super) fn extend(shelf: &mut Shelf, path: &Path, bytes: Range<u64>) -> io::Result<()> {
    let mut file = match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        file => file?,
    };
    let path = Arc::<Path>::from(path);
    let length = file.metadata()?.len().min(bytes.end);
    let mut offset = bytes.start.min(length);
    while offset + 8 <= length {
        let mut header = [0; 8];
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(&mut header)?;
        let header = u64::from_ne_bytes(header);
        if header == 0 && offset % HUGE_PAGE as u64 != 0 {
            offset = offset.next_multiple_of(HUGE_PAGE as u64);
            continue;
        }
        let (number, words) = (header >> 32, header as u32 as usize);
        if shelf.chunks.is_empty() {
            shelf.first = number;
        }
        if !(1..=MAX_WORDS).contains(&words) || number != shelf.first + shelf.chunks.len() as u64 {
            break;
        }
        offset += 8;
        // The process may have died while it wrote this chunk.
        let words = words.min((length - offset) as usize / 8);
        shelf.chunks.push_back(Stored::Journal(Segment {
            path: Arc::clone(&path),
            offset,
            words,
        }));
        offset += 8 * words as u64;
    }
    Ok(())
}

/// A chunk with its header.
pub fn encode(number: u64, words: &[AtomicU64]) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(8 + 8 * words.len())?;
    bytes.extend(word(number as u32, words.len() as u32).to_ne_bytes());
    words
        .iter()
        .for_each(|word| bytes.extend(word.load(Relaxed).to_ne_bytes()));
    Ok(bytes)
}
