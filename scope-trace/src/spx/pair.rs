//! Keeps an `.spx` file with the trace that it belongs to.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::output::Draft;
use crate::wire::wire_struct;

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
