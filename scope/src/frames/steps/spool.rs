//! Blocks of data that move to a temporary file once there are too many for memory.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::marker::PhantomData;
use std::sync::{Mutex, PoisonError};

use crate::trace::output::check_size_limit;
use crate::trace::wire::Wire;

const MEMORY_BYTES: usize = 8 << 20;

/// Storing cannot fail: what the file does not take stays in memory.
#[derive(Debug, Default)]
pub struct Spool(Mutex<Bytes>);

#[derive(Debug, Default)]
struct Bytes {
    file: Option<File>,
    file_length: u64,
    /// What comes after the file.
    tail: Vec<u8>,
    has_file_failed: bool,
}

/// Where a `T` was put.
#[derive(Debug)]
pub(super) struct Stored<T> {
    offset: u64,
    length: usize,
    content: PhantomData<T>,
}

impl Spool {
    /// Keeps a list, to be loaded as a `Vec`.
    pub(super) fn store<T: Wire>(&self, items: &[T]) -> Stored<T> {
        let mut bytes = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let start = bytes.tail.len();
        (items.len() as u64).put(&mut bytes.tail);
        items.iter().for_each(|item| item.put(&mut bytes.tail));
        let stored = Stored {
            offset: bytes.file_length + start as u64,
            length: bytes.tail.len() - start,
            content: PhantomData,
        };
        if bytes.tail.len() >= MEMORY_BYTES && !bytes.has_file_failed {
            bytes.has_file_failed = bytes.spill().is_err();
        }
        stored
    }

    pub(super) fn load<T: Wire>(&self, stored: &Stored<T>) -> io::Result<Vec<T>> {
        let bytes = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let items = match &bytes.file {
            Some(file) if stored.offset < bytes.file_length => {
                let (mut file, mut block) = (file, vec![0; stored.length]);
                file.seek(SeekFrom::Start(stored.offset))?;
                file.read_exact(&mut block)?;
                Vec::take(&mut &block[..])
            }
            _ => Vec::take(&mut &bytes.tail[(stored.offset - bytes.file_length) as usize..]),
        };
        items.ok_or_else(|| io::Error::other("the temporary file of frames was damaged"))
    }
}

impl Bytes {
    fn spill(&mut self) -> io::Result<()> {
        let length = self.file_length + self.tail.len() as u64;
        check_size_limit(length)?;
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(tempfile::tempfile()?),
        };
        file.seek(SeekFrom::Start(self.file_length))?;
        file.write_all(&self.tail)?;
        self.file_length = length;
        self.tail.clear();
        Ok(())
    }
}
