//! Writes and reads the sections of an `.spx` file.

use std::fs;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::Extras;
use crate::output::Draft;
use crate::side::Message;
use crate::wire::{Wire, wire_struct};

const MAGIC: &[u8; 8] = b"SCOPESPX";
const VERSION: u32 = 1;
const HEADER_BYTES: u64 = 24;
const MESSAGES: &[u8; 4] = b"MSGS";
const MESSAGES_PER_BLOCK: usize = 4096;

macro_rules! sections {
    ($($tag:literal => $field:ident,)+) => {
        fn put_sections(extras: &Extras, writer: &mut Writer<impl Write>) -> io::Result<()> {
            $(writer.section($tag, |out| extras.$field.put(out))?;)+
            Ok(())
        }

        fn take_section(extras: &mut Extras, tag: &[u8; 4], mut bytes: &[u8]) -> Option<()> {
            match tag {
                $($tag => extras.$field = Wire::take(&mut bytes)?,)+
                _ => {}
            }
            Some(())
        }
    };
}

sections! {
    b"RCID" => recording_id,
    b"REGN" => regions,
    b"THRD" => threads,
    b"SLIC" => slices,
    b"META" => metadata,
    b"WALL" => wall_anchor,
    b"OFFS" => clock_offsets,
    b"DROP" => dropped,
    b"INVO" => invocations,
    b"FRAM" => frames,
    b"TRAF" => traffic,
    b"SUMM" => summary,
}

/// Where the extras of `spt` can be, in the order to try them.
///
/// A snapshot parks its extras at the second path until its `.spt` file is in place, so
/// whenever the process dies, one of the two belongs to the trace.
pub fn paths(spt: &Path) -> [PathBuf; 2] {
    [spt.with_extension("spx"), spt.with_extension("spx.new")]
}

/// Puts a trace and its extras in place. `extras` must be a draft of the second of [`paths`].
pub fn commit_pair(spt: &Path, trace: Draft, extras: Draft) -> io::Result<()> {
    let [usual, parked] = paths(spt);
    extras.commit()?;
    trace
        .commit()
        .inspect_err(|_| _ = fs::remove_file(&parked))?;
    fs::rename(parked, usual)
}

/// Identifies the contents of a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Checksum {
    /// The length in bytes.
    pub length: u64,
    /// The CRC-32.
    pub crc: u32,
}
wire_struct!(Checksum: length, crc);

impl Checksum {
    /// Reads `source` to its end.
    pub fn of(mut source: impl Read) -> io::Result<Self> {
        let mut buffer = vec![0; 64 << 10];
        let (mut hasher, mut length) = (crc32fast::Hasher::new(), 0);
        loop {
            match source.read(&mut buffer) {
                Ok(0) => {
                    return Ok(Self {
                        length,
                        crc: hasher.finalize(),
                    });
                }
                Ok(count) => {
                    hasher.update(&buffer[..count]);
                    length += count as u64;
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
    }
}

/// Writes an `.spx` file: any messages first, then the extras.
#[derive(Debug)]
pub struct Writer<W> {
    out: W,
    hasher: crc32fast::Hasher,
    buffer: Vec<u8>,
    thread: u32,
    messages: Vec<Message>,
}

impl<W: Write> Writer<W> {
    /// Begins the companion of the trace that has this checksum.
    pub fn new(out: W, trace: Checksum) -> io::Result<Self> {
        let hasher = crc32fast::Hasher::new();
        let mut writer = Self {
            out,
            hasher,
            buffer: MAGIC.to_vec(),
            thread: 0,
            messages: vec![],
        };
        (VERSION, trace).put(&mut writer.buffer);
        writer.send()?;
        Ok(writer)
    }

    /// Adds the next message of `thread`.
    pub fn message(&mut self, thread: u32, message: Message) -> io::Result<()> {
        if thread != self.thread || self.messages.len() == MESSAGES_PER_BLOCK {
            self.end_block()?;
        }
        self.thread = thread;
        self.messages.push(message);
        Ok(())
    }

    /// Writes the extras and seals the file.
    pub fn finish(mut self, extras: &Extras) -> io::Result<W> {
        self.end_block()?;
        self.buffer.try_reserve_exact(room_for_frames(extras))?;
        put_sections(extras, &mut self)?;
        self.out.write_all(&self.hasher.finalize().to_le_bytes())?;
        Ok(self.out)
    }

    fn end_block(&mut self) -> io::Result<()> {
        let (thread, messages) = (self.thread, std::mem::take(&mut self.messages));
        if messages.is_empty() {
            return Ok(());
        }
        self.section(MESSAGES, |out| {
            thread.put(out);
            messages.iter().for_each(|message| message.put(out));
        })
    }

    pub(super) fn section(
        &mut self,
        tag: &[u8; 4],
        contents: impl FnOnce(&mut Vec<u8>),
    ) -> io::Result<()> {
        self.buffer.extend(tag);
        self.buffer.extend([0; 8]);
        contents(&mut self.buffer);
        let length = self.buffer.len() as u64 - 12;
        self.buffer[4..12].copy_from_slice(&length.to_le_bytes());
        self.send()
    }

    fn send(&mut self) -> io::Result<()> {
        self.hasher.update(&self.buffer);
        self.out.write_all(&self.buffer)?;
        self.buffer.clear();
        Ok(())
    }
}

/// A bound on the sections that grow with the run. Growing the buffer for them could abort.
fn room_for_frames(
    Extras {
        frames, summary, ..
    }: &Extras,
) -> usize {
    let names: usize = frames.names.iter().map(|name| 8 + name.len()).sum();
    let frames = size_of_val(&frames.list[..]) + size_of_val(&frames.values[..]) + names;
    let summary = summary.as_ref().map_or(0, |summary| {
        let trees: usize = summary
            .trees
            .iter()
            .map(|tree| 8 + size_of_val(&tree[..]))
            .sum();
        trees + size_of_val(&summary.frame_times[..])
    });
    frames.max(summary) + 4096
}

/// An `.spx` file, read and checked.
#[derive(Clone, Debug, PartialEq)]
pub struct Contents {
    /// The checksum of the trace that it belongs to.
    pub trace: Checksum,
    /// All but the messages.
    pub extras: Extras,
    /// Where the messages are. A thread's blocks are in the order it recorded them.
    pub messages: Vec<MessageBlock>,
}

/// Some consecutive messages of one thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MessageBlock {
    /// Index into [`Extras::threads`].
    pub thread: u32,
    /// How many messages.
    pub count: usize,
    offset: u64,
}

impl MessageBlock {
    /// Reads the messages from the file that the block was found in.
    pub fn read(&self, mut source: impl Read + Seek) -> io::Result<Vec<Message>> {
        let mut buffer = vec![0; self.count * Message::BYTES];
        source.seek(SeekFrom::Start(self.offset))?;
        source.read_exact(&mut buffer)?;
        let mut bytes = buffer.as_slice();
        let messages = (0..self.count).map(|_| Message::take(&mut bytes));
        messages
            .collect::<Option<_>>()
            .ok_or_else(|| damaged("a message of an unknown kind"))
    }
}

/// Reads an `.spx` file. Damage is an error of kind `InvalidData` that names it.
pub fn read(source: impl Read + Seek) -> io::Result<Contents> {
    let mut source = BufReader::new(source);
    let end = check_seal(&mut source)?;
    source.seek(SeekFrom::Start(12))?;
    let trace = Checksum {
        length: u64::from_le_bytes(array(&mut source)?),
        crc: u32::from_le_bytes(array(&mut source)?),
    };

    let (mut extras, mut messages) = (Extras::default(), Vec::new());
    let mut offset = HEADER_BYTES;
    while offset < end {
        let broken = || damaged(format!("a broken section at byte {offset}"));
        let room = (end - offset).checked_sub(12).ok_or_else(broken)?;
        let (tag, length) = (array(&mut source)?, u64::from_le_bytes(array(&mut source)?));
        if length > room {
            return Err(broken());
        }
        if tag == *MESSAGES {
            let length = length.checked_sub(4).ok_or_else(broken)?;
            let thread = u32::from_le_bytes(array(&mut source)?);
            let count = length as usize / Message::BYTES;
            messages.push(MessageBlock {
                thread,
                count,
                offset: offset + 16,
            });
            source.seek_relative(length as i64)?;
        } else {
            let mut bytes = vec![0; length as usize];
            source.read_exact(&mut bytes)?;
            take_section(&mut extras, &tag, &bytes).ok_or_else(broken)?;
        }
        offset += 12 + length;
    }
    extras.validate().map_err(damaged)?;
    if messages
        .iter()
        .any(|block| block.thread as usize >= extras.threads.len())
    {
        return Err(damaged("messages of an unknown thread"));
    }
    Ok(Contents {
        trace,
        extras,
        messages,
    })
}

/// Checks the magic, the version and the final CRC, and returns the offset of that CRC.
fn check_seal(source: &mut (impl Read + Seek)) -> io::Result<u64> {
    let end = source.seek(SeekFrom::End(0))?.saturating_sub(4);
    source.rewind()?;
    if end < HEADER_BYTES || array(source)? != *MAGIC {
        return Err(damaged("no SCOPESPX header"));
    }
    let version = u32::from_le_bytes(array(source)?);
    if version != VERSION {
        return Err(damaged(format!(
            "version {version}, where this build reads {VERSION}"
        )));
    }
    source.rewind()?;
    if Checksum::of(source.by_ref().take(end))?.crc != u32::from_le_bytes(array(source)?) {
        return Err(damaged("contents that do not match their checksum"));
    }
    Ok(end)
}

fn array<const N: usize>(source: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    source.read_exact(&mut bytes)?;
    Ok(bytes)
}

fn damaged(what: impl std::fmt::Display) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, format!("it has {what}"))
}
