//! Opens HDF5 files on any file system, and under any name.
//!
//! The library is told to take no lock, since it gives up where `flock` does not work, as on many
//! Lustre and NFS mounts. A draft needs none, and a reader looks for writers itself.

use std::fs::File;
use std::path::{Path, PathBuf};

use hdf5::file::{FileAccessBuilder, FileBuilder};

use crate::output::Draft;

/// Opens the file at `path` for reading.
pub fn open(path: &Path) -> hdf5::Result<hdf5::File> {
    let file = File::open(path).map_err(|cause| cause.to_string())?;
    unlocked().open(utf8_name(path, &file))
}

/// Makes `draft` an empty HDF5 file.
pub fn create(draft: &Draft) -> hdf5::Result<hdf5::File> {
    unlocked().create(utf8_name(draft.path(), draft.file()))
}

fn unlocked() -> FileBuilder {
    /// Before 1.10.7 the library has no such setting, and its method gives way to this one.
    #[allow(dead_code)]
    trait AlwaysLocking {
        fn file_locking(&mut self, _: bool) -> &mut Self {
            self
        }
    }
    impl AlwaysLocking for FileAccessBuilder {}

    let mut builder = FileBuilder::new();
    builder.access_plist().file_locking(false);
    builder
}

/// The library's bindings take no other names, so such a file is named by its descriptor.
fn utf8_name(path: &Path, file: &File) -> PathBuf {
    #[cfg(target_os = "linux")]
    if path.to_str().is_none() {
        return format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file)).into();
    }
    let _ = file;
    path.to_owned()
}
