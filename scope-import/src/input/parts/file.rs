//! Files that are read at any offset, by many threads, in several passes.
//!
//! They are not mapped: mapped pages count as resident memory, and a file that shrinks under a
//! mapping ends the process.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use scope_trace::os;

use crate::error::{At, Error, Result};

/// This many files stay open, so a running program can replace them without harm. The rest are
/// opened for each pass, so that any number of ranks fits a low `ulimit -n`.
const MAX_KEPT_OPEN: usize = 32;
static KEPT_OPEN: AtomicUsize = AtomicUsize::new(0);

/// A spill moves from memory to a temporary file at this size.
const MAX_SPILL_IN_MEMORY: usize = 32 << 20;

#[derive(Debug)]
pub(crate) struct InputFile {
    pub path: PathBuf,
    pub length: u64,
    pub modified: Option<SystemTime>,
    kept: Option<Handle>,
}

impl InputFile {
    pub(crate) fn open(path: &Path) -> Result<Arc<Self>> {
        let file = File::open(path).at(path)?;
        let metadata = file.metadata().at(path)?;
        let count = |kept| (kept < MAX_KEPT_OPEN).then_some(kept + 1);
        Ok(Arc::new(Self {
            path: path.to_owned(),
            length: metadata.len(),
            modified: metadata.modified().ok(),
            kept: KEPT_OPEN
                .fetch_update(Relaxed, Relaxed, count)
                .ok()
                .map(|_| Handle(file.into())),
        }))
    }

    pub(crate) fn handle(&self) -> Result<Handle> {
        if let Some(kept) = &self.kept {
            return Ok(kept.clone());
        }
        let file = File::open(&self.path).at(&self.path)?;
        let metadata = file.metadata().at(&self.path)?;
        if (metadata.len(), metadata.modified().ok()) != (self.length, self.modified) {
            return Err(Error::file(
                &self.path,
                "changed while it was being read; try again",
            ));
        }
        Ok(Handle(file.into()))
    }

    pub(crate) fn starts_with<const N: usize>(&self, magic: &[u8; N]) -> bool {
        let mut bytes = [0; N];
        self.handle()
            .is_ok_and(|file| file.read_at(0, &mut bytes).is_ok())
            && bytes == *magic
    }
}

/// The error for a file that is not whole yet, or may not be. `pid` is its writer, if known.
pub(crate) fn being_written(path: &Path, pid: Option<u32>) -> Error {
    let writer = pid.map_or("another program".into(), |pid| {
        format!("another program (process {pid})")
    });
    Error::file(
        path,
        format!("is being written by {writer}; try again when that has closed it"),
    )
}

impl Drop for InputFile {
    fn drop(&mut self) {
        if self.kept.is_some() {
            KEPT_OPEN.fetch_sub(1, Relaxed);
        }
    }
}

/// An open [`InputFile`].
#[derive(Clone, Debug)]
pub(crate) struct Handle(Arc<File>);

impl Handle {
    #[cfg(unix)]
    pub(crate) fn read_at(&self, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
        std::os::unix::fs::FileExt::read_exact_at(&*self.0, bytes, offset)
    }

    #[cfg(not(unix))]
    pub(crate) fn read_at(&self, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
        static POSITION: Mutex<()> = Mutex::new(());
        let _position = POSITION.lock();
        (&*self.0).seek(SeekFrom::Start(offset))?;
        (&*self.0).read_exact(bytes)
    }

    /// Whether `range` is known to be zeros that were never written.
    pub(super) fn is_hole(&self, range: Range<u64>) -> bool {
        os::is_hole(&self.0, range)
    }

    pub(crate) fn is_locked_by_writer(&self) -> bool {
        os::is_locked_by_writer(&self.0)
    }

    /// Part of the file, as a file with a position of its own.
    pub(crate) fn range(&self, range: Range<u64>) -> FileRange {
        FileRange {
            file: self.clone(),
            range,
            position: 0,
        }
    }
}

pub(crate) struct FileRange {
    file: Handle,
    range: Range<u64>,
    position: u64,
}

impl Read for FileRange {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let offset = self.range.start.saturating_add(self.position);
        let count = self
            .range
            .end
            .saturating_sub(offset)
            .min(bytes.len() as u64);
        self.file.read_at(offset, &mut bytes[..count as usize])?;
        self.position += count;
        Ok(count as usize)
    }
}

impl Seek for FileRange {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(by) => self.position.checked_add_signed(by),
            SeekFrom::End(by) => (self.range.end - self.range.start).checked_add_signed(by),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

/// Room for calls that cannot be streamed from where they are: compressed, or out of order.
#[derive(Clone, Debug)]
pub(crate) struct Spill(Arc<Mutex<tempfile::SpooledTempFile>>);

impl Default for Spill {
    fn default() -> Self {
        Self(Arc::new(
            tempfile::spooled_tempfile(MAX_SPILL_IN_MEMORY).into(),
        ))
    }
}

impl Spill {
    /// Returns the offset at which the numbers were put.
    pub(crate) fn append(&self, numbers: &[i64]) -> Result<u64> {
        let mut file = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut append = || {
            let offset = file.seek(SeekFrom::End(0))?;
            scope_trace::output::check_size_limit(offset + size_of_val(numbers) as u64)?;
            file.write_all(bytemuck::cast_slice(numbers))
                .map(|()| offset)
        };
        append().map_err(|cause| {
            Error::file(
                &std::env::temp_dir(),
                format!("{cause}; set TMPDIR to a place with room"),
            )
        })
    }

    pub(crate) fn read_at(&self, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
        let mut file = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(bytes)
    }
}
