//! The `notes` file of a journal. Numbers are little-endian.
//!
//! | Field | Type |
//! |---|---|
//! | `SCOPEJNL` | 8 bytes |
//! | version | `u64` |
//! | dropped calls, rewritten in place | `u64` |
//! | per note: length, CRC-32, contents | `u32`, `u32`, `wire` encoding |
//!
//! The first note that is not whole ends the file. Notes of an unknown kind are skipped.

use std::fs::File;
use std::io;

use crate::record::chunk::Chunk;
use crate::record::log::Position;
use crate::trace::wire::{Wire, wire_enum};
use crate::trace::{ClockOffset, RegionInfo, ThreadInfo, ValueKind, WallAnchor};

pub(super) const FILE: &str = "notes";
pub(super) const DROPPED_OFFSET: u64 = 16;
const MAGIC: &[u8; 8] = b"SCOPEJNL";
const VERSION: u64 = 1;

/// A change to a recording.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::record) enum Note {
    Began {
        recording_id: u64,
        is_mapped: bool,
    },
    /// The last part of the prefix, and the rank.
    Output {
        name: String,
        rank: u32,
    },
    Region {
        id: u32,
        info: RegionInfo,
    },
    Thread {
        index: u32,
        info: ThreadInfo,
    },
    Metadata {
        key: String,
        value: String,
    },
    WallAnchor {
        anchor: WallAnchor,
    },
    ClockOffset {
        offset: ClockOffset,
    },
    FrameBegan {
        step: i64,
        time: i64,
    },
    FrameValue {
        kind: ValueKind,
        name: String,
        value: f64,
    },
    FrameEnded {
        time: i64,
    },
    /// How far each log had come.
    Reset {
        positions: Vec<Position>,
    },
}
wire_enum!(Note:
    Began { recording_id, is_mapped } = 0,
    Output { name, rank } = 1,
    Region { id, info } = 2,
    Thread { index, info } = 3,
    Metadata { key, value } = 4,
    WallAnchor { anchor } = 5,
    ClockOffset { offset } = 6,
    FrameBegan { step, time } = 7,
    FrameValue { kind, name, value } = 8,
    FrameEnded { time } = 9,
    Reset { positions } = 10,
);

pub(super) fn header() -> Vec<u8> {
    let mut header = MAGIC.to_vec();
    (VERSION, 0u64).put(&mut header);
    header
}

/// Maps the count of dropped calls, as a chunk of one word that follows the version.
pub(super) fn map_dropped(file: &File) -> io::Result<Chunk> {
    Chunk::in_file(file, DROPPED_OFFSET - 8, 2, VERSION.to_le())
}

/// Appends `note` with its length and CRC.
pub(super) fn put(note: &Note, out: &mut Vec<u8>) {
    let mut contents = Vec::new();
    note.put(&mut contents);
    (contents.len() as u32, crc32fast::hash(&contents)).put(out);
    out.append(&mut contents);
}

/// Returns the number of dropped calls, and the notes.
pub(super) fn read(bytes: &[u8]) -> io::Result<(u64, impl Iterator<Item = Note>)> {
    let invalid = |what: String| io::Error::new(io::ErrorKind::InvalidData, what);
    let foreign = || invalid("its notes do not begin with SCOPEJNL".into());
    let mut bytes = bytes.strip_prefix(MAGIC).ok_or_else(foreign)?;
    let (version, dropped) = <(u64, u64)>::take(&mut bytes).ok_or_else(foreign)?;
    if version != VERSION {
        return Err(invalid(format!(
            "it has version {version}, and this build reads {VERSION}"
        )));
    }
    let whole_notes = std::iter::from_fn(move || {
        let (length, crc) = <(u32, u32)>::take(&mut bytes)?;
        bytes
            .split_off(..length as usize)
            .filter(|it| length > 0 && crc32fast::hash(it) == crc)
    });
    Ok((
        dropped,
        whole_notes.filter_map(|mut contents| Note::take(&mut contents)),
    ))
}
