//! Finds the chunks of a column that is not compressed, so that its calls can be read in place.
//!
//! Before 1.14, the HDF5 library searches from the first chunk for each one that it is asked about.
//! So the index is read here, in the one form that scope-profiler writes. The HDF5 File Format
//! Specification calls its parts the version 1 object header, the version 3 layout message, and the
//! version 1 B-tree. Whatever is not exactly that is left to the library.

use hdf5::{Dataset, ObjectReference1};
use scope_trace::wire::Wire;

use crate::input::parts::{Extents, Handle, InputFile};

const NUMBER_BYTES: u64 = size_of::<i64>() as u64;
const LAYOUT_MESSAGE: u16 = 8;

/// Appends the chunks of `column` to `extents`, in order. `None` unless each is there, as it is.
pub(super) fn locate(column: &Dataset, input: &InputFile, extents: &mut Extents) -> Option<()> {
    let is_plain = column.filters().is_empty() && column.dtype().ok()?.is::<i64>();
    let mut index = Index {
        file: input.handle().ok().filter(|_| is_plain)?,
        file_length: input.length,
        per_chunk: *column.chunk()?.first()? as u64,
        found: 0,
        extents,
    };
    let root = index.root(address_of(column)?)?;
    index.read_node(root, u8::MAX)?;
    (index.found >= column.size() as u64).then_some(())
}

/// Where the column's header is in the file.
#[allow(unsafe_code)]
fn address_of(column: &Dataset) -> Option<u64> {
    let reference: ObjectReference1 = column.reference(".").ok()?;
    // SAFETY: it is a transparent `hobj_ref_t`, the library's name for that address.
    Some(unsafe { std::mem::transmute::<ObjectReference1, u64>(reference) })
}

struct Index<'a> {
    file: Handle,
    file_length: u64,
    per_chunk: u64,
    /// How many numbers the chunks so far have.
    found: u64,
    extents: &'a mut Extents,
}

impl Index<'_> {
    fn read(&self, offset: u64, length: u64) -> Option<Vec<u8>> {
        let mut bytes = self.has(offset, length).then(|| vec![0; length as usize])?;
        self.file.read_at(offset, &mut bytes).ok().map(|()| bytes)
    }

    fn has(&self, offset: u64, length: u64) -> bool {
        offset.saturating_add(length) <= self.file_length
    }

    /// Where the B-tree begins, by the column's header.
    fn root(&self, header: u64) -> Option<u64> {
        let prefix = self.read(header, 16)?;
        let length = u32::take(&mut prefix.strip_prefix(&[1, 0])?.get(6..)?)?;
        let messages = self.read(header + 16, length.into())?;
        let mut messages = &messages[..];
        loop {
            let ((kind, length), _flags) = <((u16, u16), u32)>::take(&mut messages)?;
            let message = messages.split_off(..length.into())?;
            if kind == LAYOUT_MESSAGE {
                // Version 3, chunked, in two dimensions: the list's, and that of a number's bytes.
                let mut rest = message.strip_prefix(&[3, 2, 2])?;
                let (root, (numbers, bytes)) = <(u64, (u32, u32))>::take(&mut rest)?;
                let shape = (numbers.into(), bytes.into());
                return (shape == (self.per_chunk, NUMBER_BYTES) && numbers > 0).then_some(root);
            }
        }
    }

    /// Levels must fall and chunks follow one another, so no damage can make this go round.
    fn read_node(&mut self, address: u64, level_above: u8) -> Option<()> {
        let head = self.read(address, 24)?;
        let (level, count) = <(u8, u16)>::take(&mut head.strip_prefix(b"TREE\x01")?)?;
        let entries = self.read(address + 24, 32 * u64::from(count));
        let entries = entries.filter(|_| level < level_above && count > 0)?;
        for mut entry in entries.chunks(32) {
            let (length, _skipped_filters) = <(u32, u32)>::take(&mut entry)?;
            let ((first, _), child) = <((u64, u64), u64)>::take(&mut entry)?;
            if level > 0 {
                self.read_node(child, level)?;
                continue;
            }
            let length = u64::from(length);
            let is_next = (first, length) == (self.found, NUMBER_BYTES * self.per_chunk);
            (is_next && self.has(child, length)).then(|| self.extents.push(child, length))?;
            self.found += self.per_chunk;
        }
        Some(())
    }
}
