//! The checksum at the end of our profiles: the CRC-32 of all before it, and then `SCOPESUM`.
//!
//! It lies past the end of what HDF5 manages. Readers ignore it, and the library cuts it off when
//! a program opens the file to change it. So a profile that was extended has no seal, and one
//! whose seal does not match is damaged. That is known before the library has read a byte.

use std::path::Path;

use crate::error::{At, Result};
use crate::input::parts::{InputFile, Summed};

const MAGIC: &[u8; 8] = b"SCOPESUM";
const LENGTH: usize = size_of::<u32>() + MAGIC.len();

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Seal {
    Whole,
    Broken,
    Absent,
}

impl Seal {
    pub(super) fn of(file: &InputFile) -> Result<Self> {
        let Some(length) = file.length.checked_sub(LENGTH as u64) else {
            return Ok(Self::Absent);
        };
        let mut found = [0; LENGTH];
        file.handle()?.read_at(length, &mut found).at(&file.path)?;
        if !found.ends_with(MAGIC) {
            return Ok(Self::Absent);
        }
        Ok(if seal(file, length, Vec::new())? == found {
            Self::Whole
        } else {
            Self::Broken
        })
    }
}

/// What to append to the finished profile at `path`, and where. Its `known` parts are not read.
pub(crate) fn seal_for(path: &Path, known: Vec<Summed>) -> Result<(u64, Vec<u8>)> {
    let file = InputFile::open(path)?;
    Ok((file.length, seal(&file, file.length, known)?))
}

fn seal(file: &InputFile, length: u64, known: Vec<Summed>) -> Result<Vec<u8>> {
    let checksum = file.handle()?.checksum(length, known).at(&file.path)?;
    Ok([&checksum.crc.to_le_bytes()[..], MAGIC].concat())
}
