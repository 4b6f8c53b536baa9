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

use std::io;

use crate::log::Note;
use crate::wire::Wire;

/// Its name.
pub const FILE: &str = "notes";
/// Where the count of dropped calls is. The word before it is the version.
pub const DROPPED_OFFSET: u64 = 16;
const MAGIC: &[u8; 8] = b"SCOPEJNL";
/// The version that this build writes.
pub const VERSION: u64 = 2;

/// What a new file begins with.
pub fn header() -> Vec<u8> {
    let mut header = MAGIC.to_vec();
    (VERSION, 0u64).put(&mut header);
    header
}

/// Appends `note` with its length and CRC.
pub fn put(note: &Note, out: &mut Vec<u8>) {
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
    if !(1..=VERSION).contains(&version) {
        return Err(invalid(format!(
            "it has version {version}, and this build reads up to {VERSION}"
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
        whole_notes.filter_map(|mut contents| Note::take(&mut contents).map(Note::upgraded)),
    ))
}
