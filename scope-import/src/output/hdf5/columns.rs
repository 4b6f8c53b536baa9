//! Creates the datasets and attributes of a profile.

use std::fs::File;
use std::io;

use hdf5::dataset::{AllocTime, FillTime};
use hdf5::types::VarLenUnicode;
use hdf5::{Dataset, Group, H5Type, Location};

/// How many rows of a table are converted and written at a time.
const ROWS_PER_WRITE: usize = 16 << 10;

/// Text as HDF5 can hold it, which is without NUL.
pub(super) fn text(text: &str) -> VarLenUnicode {
    text.replace('\0', "\\0").parse().expect("no NUL is left")
}

/// Sets an attribute, in place of any that has the name.
pub(super) fn set<T: H5Type>(object: &Location, name: &str, value: &T) -> hdf5::Result<()> {
    if object.attr(name).is_ok() {
        object.delete_attr(name)?;
    }
    object.new_attr::<T>().create(name)?.write_scalar(value)
}

/// Writes a column that has one value for each of `rows`.
pub(super) fn column<R, T: H5Type>(
    group: &Group,
    name: &str,
    rows: &[R],
    mut value: impl FnMut(&R) -> T,
) -> hdf5::Result<()> {
    let dataset = group
        .new_dataset::<T>()
        .obj_track_times(false)
        .shape(rows.len())
        .create(name)?;
    for (first, rows) in (0..)
        .step_by(ROWS_PER_WRITE)
        .zip(rows.chunks(ROWS_PER_WRITE))
    {
        let values: Vec<_> = rows.iter().map(&mut value).collect();
        dataset.write_slice(&values, first..first + rows.len())?;
    }
    Ok(())
}

/// Makes room for a contiguous column, which reads as zeros until [`write_at`] fills it.
pub(super) fn reserve<T: H5Type>(group: &Group, name: &str, rows: u64) -> hdf5::Result<Dataset> {
    let dataset = group.new_dataset::<T>().obj_track_times(false);
    let dataset = dataset
        .alloc_time(Some(AllocTime::Early))
        .fill_time(FillTime::Never);
    dataset.shape(rows as usize).create(name)
}

/// Writes past the library, whose lock would let only one thread work.
#[cfg(unix)]
pub(super) fn write_at(file: &File, offset: u64, bytes: &[u8]) -> io::Result<()> {
    std::os::unix::fs::FileExt::write_all_at(file, bytes, offset)
}

#[cfg(not(unix))]
pub(super) fn write_at(mut file: &File, offset: u64, bytes: &[u8]) -> io::Result<()> {
    static POSITION: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let _position = POSITION.lock();
    io::Seek::seek(&mut file, io::SeekFrom::Start(offset))?;
    io::Write::write_all(&mut file, bytes)
}
