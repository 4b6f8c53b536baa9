//! Blocks of data that move to a temporary file once there are too many for memory.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::marker::PhantomData;
use std::sync::Mutex;

use super::room;
use crate::output::write_at;
use crate::sync::Unpoisoned;
use crate::wire::Wire;

const MEMORY_BYTES: usize = 4 << 20;

/// What the file does not take stays in memory. If neither has room, loading fails.
#[derive(Debug, Default)]
pub struct Spool(Mutex<Bytes>);

#[derive(Debug, Default)]
struct Bytes {
    file: Option<File>,
    file_length: u64,
    /// What comes after the file.
    tail: Vec<u8>,
    has_file_failed: bool,
    is_incomplete: bool,
}

/// Where a `T` was put.
#[derive(Debug)]
pub struct Stored<T> {
    offset: u64,
    pub(super) length: usize,
    content: PhantomData<T>,
}

impl Spool {
    /// Keeps a list, to be loaded as a `Vec`.
    pub fn store<T: Wire>(&self, items: &[T]) -> Stored<T> {
        let mut bytes = self.0.lock().unpoisoned();
        // No item is larger encoded than in memory.
        bytes.is_incomplete = bytes.is_incomplete || !bytes.make_room(8 + size_of_val(items));
        let start = bytes.tail.len();
        if !bytes.is_incomplete {
            (items.len() as u64).put(&mut bytes.tail);
            items.iter().for_each(|item| item.put(&mut bytes.tail));
        }
        Stored {
            offset: bytes.file_length + start as u64,
            length: bytes.tail.len() - start,
            content: PhantomData,
        }
    }

    /// Gives a list back.
    pub fn load<T: Wire>(&self, stored: &Stored<T>) -> io::Result<Vec<T>> {
        let bytes = self.0.lock().unpoisoned();
        if bytes.is_incomplete {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        let items = match &bytes.file {
            Some(file) if stored.offset < bytes.file_length => {
                let (mut file, mut block) = (file, vec![0; stored.length]);
                file.seek(SeekFrom::Start(stored.offset))?;
                file.read_exact(&mut block)?;
                Vec::take(&mut &block[..])
            }
            _ => Vec::take(&mut &bytes.tail[(stored.offset - bytes.file_length) as usize..]),
        };
        items.ok_or_else(|| io::Error::other("a temporary file was damaged"))
    }
}

impl Bytes {
    fn make_room(&mut self, size: usize) -> bool {
        let grow = |tail: &mut Vec<u8>| room::grow(tail, size).and_then(|()| room::require(0));
        if self.tail.len() + size <= MEMORY_BYTES && grow(&mut self.tail).is_ok() {
            return true;
        }
        self.has_file_failed = self.has_file_failed || self.spill().is_err();
        grow(&mut self.tail).is_ok()
    }

    fn spill(&mut self) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(tempfile::tempfile()?),
        };
        write_at(file, self.file_length, &self.tail)?;
        self.file_length += self.tail.len() as u64;
        self.tail = Vec::new();
        Ok(())
    }
}
