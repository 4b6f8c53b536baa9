//! Reads an `.spx` file, and checks it.

use std::io::{self, BufReader, Read, Seek, SeekFrom};

use super::block::Block;
use super::extras::Extras;
use super::pair::Checksum;
use super::sections::{self, MAGIC, VERSION};
use crate::model::Module;
use crate::wire::Wire;

const HEADER_BYTES: u64 = 24;

/// An `.spx` file, read and checked.
#[derive(Clone, Debug, PartialEq)]
pub struct Contents {
    /// The checksum of the trace that it belongs to.
    pub trace: Checksum,
    /// All but the records.
    pub extras: Extras,
    /// Where the records are. Those of one thread and kind are in the order it recorded them.
    pub blocks: Vec<Block>,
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

    let (mut extras, mut blocks) = (Extras::default(), Vec::new());
    let mut offset = HEADER_BYTES;
    while offset < end {
        let broken = || damaged(format!("a broken section at byte {offset}"));
        let room = (end - offset).checked_sub(12).ok_or_else(broken)?;
        let (tag, length) = (array(&mut source)?, u64::from_le_bytes(array(&mut source)?));
        let heading = Block::heading_length(tag);
        let wanted = heading.unwrap_or(length);
        if !(wanted..=room).contains(&length) {
            return Err(broken());
        }
        let mut bytes = vec![0; wanted as usize];
        source.read_exact(&mut bytes)?;
        let rest = offset + 12 + wanted..offset + 12 + length;
        match heading {
            Some(_) => blocks.push(Block::new(&bytes, rest.clone()).ok_or_else(broken)?),
            None => sections::take(&mut extras, tag, bytes).ok_or_else(broken)?,
        }
        source.seek_relative((length - wanted) as i64)?;
        offset = rest.end;
    }
    extras.validate().map_err(damaged)?;
    if blocks
        .iter()
        .any(|block| block.thread as usize >= extras.threads.len())
    {
        return Err(damaged("side data of an unknown thread"));
    }
    Ok(Contents {
        trace,
        extras,
        blocks,
    })
}

/// Reads only the modules, and checks nothing else, which is quick for a file of any size.
pub(crate) fn modules(source: impl Read + Seek) -> io::Result<Vec<Module>> {
    let mut source = BufReader::new(source);
    source.seek(SeekFrom::Start(HEADER_BYTES))?;
    loop {
        let (tag, length) = (array(&mut source)?, u64::from_le_bytes(array(&mut source)?));
        if tag == *b"MODS" {
            let mut bytes = Vec::new();
            source.take(length).read_to_end(&mut bytes)?;
            return Wire::take(&mut &bytes[..]).ok_or_else(|| damaged("broken modules"));
        }
        source.seek_relative(length.try_into().map_err(|_| damaged("a broken section"))?)?;
    }
}

/// Checks the magic, the version and the final CRC, and returns the offset of that CRC.
fn check_seal(source: &mut (impl Read + Seek)) -> io::Result<u64> {
    let end = source.seek(SeekFrom::End(0))?.saturating_sub(4);
    source.rewind()?;
    if end < HEADER_BYTES || array(source)? != *MAGIC {
        return Err(damaged("no SCOPESPX header"));
    }
    let version = u32::from_le_bytes(array(source)?);
    if !(1..=VERSION).contains(&version) {
        return Err(damaged(format!(
            "version {version}, where this build reads up to {VERSION}"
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
