//! A `SIDE` section: some consecutive records of one kind and one thread.
//!
//! | Field | Type |
//! |---|---|
//! | thread, kind | `u32`, `u16` |
//! | per record: time, head, number of words, words | `i64`, `u32`, `u16`, `u64` each |
//!
//! Version 1 has `MSGS` sections instead: a thread, and then messages.

use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

use crate::side::{Kind, Message, Record, Side};
use crate::wire::Wire;

pub(super) const TAG: [u8; 4] = *b"SIDE";
const MESSAGES_TAG: [u8; 4] = *b"MSGS";

/// Where some records are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    /// Index into [`Extras::threads`](super::Extras::threads).
    pub thread: u32,
    /// The kind of them all.
    pub kind: Kind,
    bytes: Range<u64>,
    is_version_1: bool,
}

impl Block {
    /// Appends what precedes the records.
    pub(super) fn put_heading(thread: u32, kind: Kind, out: &mut Vec<u8>) {
        (thread, kind.bits()).put(out);
    }

    /// Appends a record.
    #[inline]
    pub(super) fn put_record(record: Record<'_>, out: &mut Vec<u8>) {
        ((record.time, record.head), record.words.len() as u16).put(out);
        record.words.iter().for_each(|word| word.put(out));
    }

    /// How long the heading of a section is, if the section is a block.
    pub(super) fn heading_length(tag: [u8; 4]) -> Option<u64> {
        match tag {
            TAG => Some(6),
            MESSAGES_TAG => Some(4),
            _ => None,
        }
    }

    /// The block whose records are at `bytes`.
    pub(super) fn new(mut heading: &[u8], bytes: Range<u64>) -> Option<Self> {
        let thread = u32::take(&mut heading)?;
        let kind = u16::take(&mut heading).map(Kind::from_bits);
        Some(Self {
            thread,
            kind: kind.unwrap_or(Message::KIND),
            bytes,
            is_version_1: kind.is_none(),
        })
    }

    /// Hands each record to `sink`, from the file that the block was found in.
    pub fn read(
        &self,
        mut source: impl Read + Seek,
        mut sink: impl FnMut(Record<'_>),
    ) -> io::Result<()> {
        let mut buffer = vec![0; (self.bytes.end - self.bytes.start) as usize];
        source.seek(SeekFrom::Start(self.bytes.start))?;
        source.read_exact(&mut buffer)?;
        let (mut bytes, mut words) = (buffer.as_slice(), Vec::new());
        while !bytes.is_empty() {
            let passed_on = match self.is_version_1 {
                true => Message::take(&mut bytes).map(|message| message.encode(&mut sink)),
                false => self.take_record(&mut bytes, &mut words).map(&mut sink),
            };
            let broken = || io::Error::new(io::ErrorKind::InvalidData, "it has a broken record");
            passed_on.ok_or_else(broken)?;
        }
        Ok(())
    }

    #[inline]
    fn take_record<'a>(&self, bytes: &mut &[u8], words: &'a mut Vec<u64>) -> Option<Record<'a>> {
        let ((time, head), count) = <((i64, u32), u16)>::take(bytes)?;
        let (taken, _) = bytes.split_off(..8 * usize::from(count))?.as_chunks();
        words.clear();
        words.extend(taken.iter().copied().map(u64::from_le_bytes));
        Some(Record {
            kind: self.kind,
            time,
            head,
            words,
        })
    }
}
