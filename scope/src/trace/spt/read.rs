//! Reads a trace's headings, and so learns where its calls are.

use std::io::{self, BufReader, Read, Seek};

use super::{Columns, MAGIC, VERSION};

/// Why a file is not a whole trace.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    /// It could not be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// It is some other kind of file.
    #[error("not a trace: it does not begin with SCOPEPRF")]
    Foreign,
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
    let mut fields = Fields {
        source: BufReader::new(source),
        offset: 0,
        length,
        swapped: false,
    };
    if length < 8 || fields.array()? != *MAGIC {
        return Err(ReadError::Foreign);
    }
    let mut version = fields.i32()?;
    if !(1..=VERSION).contains(&version) {
        version = version.swap_bytes();
        fields.swapped = true;
    }
    if !(1..=VERSION).contains(&version) {
        return Err(ReadError::Invalid {
            offset: 8,
            what: "an unknown version".into(),
        });
    }
    let rank = u32::try_from(fields.i32()?).map_err(|_| ReadError::Invalid {
        offset: 12,
        what: "a negative rank".into(),
    })?;
    let mut regions = Vec::new();
    for _ in 0..fields.count(12)? {
        let name = fields.text()?;
        let (file, line) = match version {
            1 => (Vec::new(), None),
            _ => (fields.text()?, u32::try_from(fields.i32()?).ok()),
        };
        let calls = fields.count(16)?;
        let columns = Columns {
            starts: fields.offset,
            ends: fields.offset + 8 * calls,
        };
        fields.source.seek_relative(16 * calls as i64)?;
        fields.offset += 16 * calls;
        regions.push(Entry {
            name,
            file,
            line,
            calls,
            columns,
        });
    }
    if fields.offset != length {
        return Err(ReadError::Invalid {
            offset: fields.offset,
            what: "trailing bytes".into(),
        });
    }
    Ok(Index {
        rank,
        swapped: fields.swapped,
        regions,
    })
}

struct Fields<R> {
    source: BufReader<R>,
    offset: u64,
    length: u64,
    swapped: bool,
}

impl<R: Read> Fields<R> {
    fn array<const N: usize>(&mut self) -> Result<[u8; N], ReadError> {
        let mut bytes = [0; N];
        self.source.read_exact(&mut bytes)?;
        self.offset += N as u64;
        if self.swapped {
            bytes.reverse();
        }
        Ok(bytes)
    }

    fn i32(&mut self) -> Result<i32, ReadError> {
        self.array().map(i32::from_ne_bytes)
    }

    /// Accepts `count` if that many items of `item_bytes` fit in the rest of the file.
    fn fitting(&self, offset: u64, count: i64, item_bytes: u64) -> Result<u64, ReadError> {
        let fits = |count: &u64| *count <= self.length.saturating_sub(self.offset) / item_bytes;
        u64::try_from(count)
            .ok()
            .filter(fits)
            .ok_or_else(|| ReadError::Invalid {
                offset,
                what: format!("a count of {count} that does not fit the file"),
            })
    }

    fn count(&mut self, item_bytes: u64) -> Result<u64, ReadError> {
        let count = i64::from_ne_bytes(self.array()?);
        self.fitting(self.offset - 8, count, item_bytes)
    }

    fn text(&mut self) -> Result<Vec<u8>, ReadError> {
        let length = self.i32()?;
        let mut text = vec![0; self.fitting(self.offset - 4, length.into(), 1)? as usize];
        self.source.read_exact(&mut text)?;
        self.offset += text.len() as u64;
        Ok(text)
    }
}
