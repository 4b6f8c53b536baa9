//! Reads a trace's headings, and so learns where its calls are.

use std::io::{self, BufReader, Read, Seek};

use super::{Columns, MAGIC, VERSION};

/// The longest name or path. A greater length is damage, and is not allocated.
const MAX_TEXT_BYTES: u64 = 1 << 20;
/// The size of a region of version 1 that has no name and no calls.
const MIN_REGION_BYTES: u64 = 12;

/// Why a file is not a whole trace.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    /// It could not be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// It is some other kind of file.
    #[error("not a trace: it does not begin with SCOPEPRF")]
    Foreign,
    /// It ends too soon, or one of its counts is wrong.
    #[error("truncated or damaged: {what} at byte {offset} runs past the end, at byte {length}")]
    Truncated {
        /// Where the item that does not fit is declared.
        offset: u64,
        /// That item.
        what: String,
        /// The length of the file.
        length: u64,
    },
    /// It breaks the format.
    #[error("{what} at byte {offset}")]
    Invalid {
        /// Where.
        offset: u64,
        /// What was found there.
        what: String,
    },
}

/// All of a trace but its timestamps.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Index {
    /// The rank that wrote it.
    pub rank: u32,
    /// Whether its byte order is the opposite of this machine's.
    pub swapped: bool,
    /// Its regions, in file order.
    pub regions: Vec<Entry>,
}

/// One region of a trace.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The name, which other writers may not have kept to UTF-8.
    pub name: Vec<u8>,
    /// The source file, or nothing.
    pub file: Vec<u8>,
    /// The source line.
    pub line: Option<u32>,
    /// How many calls it has.
    pub calls: u64,
    /// Where they are.
    pub columns: Columns,
}

/// Reads the headings of a trace that is `length` bytes long.
pub fn read_index(source: impl Read + Seek, length: u64) -> Result<Index, ReadError> {
    match salvage_index(source, length)? {
        (index, None) => Ok(index),
        (_, Some(damage)) => Err(damage.error),
    }
}

/// The point from which a trace could not be read.
#[derive(Debug)]
pub struct Damage {
    /// What was wrong there.
    pub error: ReadError,
    /// The calls of the index's last region that were declared but are not whole.
    pub lost_calls: u64,
    /// The regions that were declared but are not in the index.
    pub lost_regions: u64,
}

/// Reads the headings as far as they make sense. Fails only if not even the rank is known.
pub fn salvage_index(
    source: impl Read + Seek,
    length: u64,
) -> Result<(Index, Option<Damage>), ReadError> {
    let mut fields = Fields {
        source: BufReader::new(source),
        offset: 0,
        length,
        swapped: false,
    };
    let version = fields.version()?;
    let rank = fields.natural::<4>("the rank")? as u32;
    let declared = fields.natural::<8>("the number of regions")?;
    let mut index = Index {
        rank,
        swapped: fields.swapped,
        regions: Vec::new(),
    };

    let mut lost_calls = 0;
    let mut read_regions = || {
        for _ in 0..declared {
            let mut entry = fields.entry(version)?;
            let skipped = fields.skip_calls(&entry);
            if skipped.is_err() {
                // The starts come first, so each end that is there completes a call.
                let whole = length.saturating_sub(entry.columns.ends) / 8;
                (lost_calls, entry.calls) = (entry.calls - whole, whole);
            }
            index.regions.push(entry);
            skipped?;
        }
        if fields.offset != length {
            return Err(invalid(fields.offset, "bytes after the last region".into()));
        }
        Ok(())
    };
    let error = match read_regions() {
        Ok(()) => return Ok((index, None)),
        Err(ReadError::Truncated { .. }) if declared > length / MIN_REGION_BYTES => {
            fields.truncated(16, format!("the count of {declared} regions"))
        }
        Err(error @ ReadError::Io(_)) => return Err(error),
        Err(error) => error,
    };
    let lost_regions = declared - index.regions.len() as u64;
    Ok((
        index,
        Some(Damage {
            error,
            lost_calls,
            lost_regions,
        }),
    ))
}

fn invalid(offset: u64, what: String) -> ReadError {
    ReadError::Invalid { offset, what }
}

struct Fields<R> {
    source: BufReader<R>,
    offset: u64,
    length: u64,
    swapped: bool,
}

impl<R: Read + Seek> Fields<R> {
    /// Reads the magic and the version, which also tells the byte order.
    fn version(&mut self) -> Result<i64, ReadError> {
        let magic = self.bytes(self.length.min(8), "the header")?;
        if !MAGIC.starts_with(&magic) {
            return Err(ReadError::Foreign);
        }
        let native = self.number::<4>("the header")? as i32;
        let known = 1..=VERSION;
        self.swapped = !known.contains(&native);
        let version = if self.swapped {
            native.swap_bytes()
        } else {
            native
        };
        if !known.contains(&version) {
            return Err(invalid(
                8,
                format!("version {native}, where 1 and 2 are known,"),
            ));
        }
        Ok(version.into())
    }

    fn entry(&mut self, version: i64) -> Result<Entry, ReadError> {
        let name = self.text("a region's name")?;
        let (mut file, mut line) = (Vec::new(), None);
        if version > 1 {
            file = self.text("a source path")?;
            line = u32::try_from(self.number::<4>("a source line")?).ok();
        }
        let calls = self.natural::<8>("a number of calls")?;
        let (starts, ends) = (
            self.offset,
            self.offset.saturating_add(calls.saturating_mul(8)),
        );
        Ok(Entry {
            name,
            file,
            line,
            calls,
            columns: Columns { starts, ends },
        })
    }

    fn skip_calls(
        &mut self,
        &Entry {
            calls, ref name, ..
        }: &Entry,
    ) -> Result<(), ReadError> {
        if calls > (self.length - self.offset) / 16 {
            let name = String::from_utf8_lossy(name);
            let what = format!("the count of {calls} calls of {name:?}");
            return Err(self.truncated(self.offset - 8, what));
        }
        self.source.seek_relative(16 * calls as i64)?;
        self.offset += 16 * calls;
        Ok(())
    }

    fn text(&mut self, what: &str) -> Result<Vec<u8>, ReadError> {
        match self.natural::<4>(&format!("the length of {what}"))? {
            length @ ..=MAX_TEXT_BYTES => self.bytes(length, what),
            length => {
                let what =
                    format!("{what} of {length} bytes, where {MAX_TEXT_BYTES} is the limit,");
                Err(invalid(self.offset - 4, what))
            }
        }
    }

    fn natural<const BYTES: usize>(&mut self, what: &str) -> Result<u64, ReadError> {
        let (offset, number) = (self.offset, self.number::<BYTES>(what)?);
        u64::try_from(number).map_err(|_| invalid(offset, format!("{what} is negative ({number})")))
    }

    /// A signed integer of 4 or 8 bytes.
    fn number<const BYTES: usize>(&mut self, what: &str) -> Result<i64, ReadError> {
        let mut bytes = [0; 8];
        self.fill(&mut bytes[..BYTES], what)?;
        if self.swapped != cfg!(target_endian = "little") {
            bytes[..BYTES].reverse();
        }
        Ok(i64::from_be_bytes(bytes) >> (64 - 8 * BYTES))
    }

    fn bytes(&mut self, count: u64, what: &str) -> Result<Vec<u8>, ReadError> {
        let mut bytes = vec![0; count as usize];
        self.fill(&mut bytes, what)?;
        Ok(bytes)
    }

    fn fill(&mut self, bytes: &mut [u8], what: &str) -> Result<(), ReadError> {
        if bytes.len() as u64 > self.length - self.offset {
            return Err(self.truncated(self.offset, what.into()));
        }
        self.source.read_exact(bytes)?;
        self.offset += bytes.len() as u64;
        Ok(())
    }

    fn truncated(&self, offset: u64, what: String) -> ReadError {
        ReadError::Truncated {
            offset,
            what,
            length: self.length,
        }
    }
}
