//! Reads HDF5 attributes and tables, whichever of the usual types their writer chose.

use hdf5::filters::Filter;
use hdf5::types::{FixedAscii, FixedUnicode, TypeDescriptor, VarLenAscii, VarLenUnicode};
use hdf5::{Container, Dataset, Group, H5Type, Location};

use crate::input::parts::decode;

/// Longer fixed-length strings are cut to this.
const FIXED_BYTES: usize = 1024;
/// No filter packs more numbers than this into a byte.
const MAX_NUMBERS_PER_BYTE: u64 = 256;
const ZSTD: i32 = 32015;

/// An attribute as text, with `, ` between the items of a list.
pub(crate) fn attribute(object: &Location, name: &str) -> Option<String> {
    fn numbers<T: H5Type + ToString>(values: &Container) -> hdf5::Result<Vec<String>> {
        Ok(values.read_raw::<T>()?.iter().map(T::to_string).collect())
    }
    let values = object.attr(name).ok()?;
    let items = match values.dtype().ok()?.to_descriptor().ok()? {
        TypeDescriptor::Integer(_) | TypeDescriptor::Unsigned(_) => numbers::<i64>(&values),
        TypeDescriptor::Float(_) => numbers::<f64>(&values),
        TypeDescriptor::Boolean => numbers::<bool>(&values),
        _ => texts(&values, |bytes| decode(bytes).0),
    };
    Some(items.ok()?.join(", "))
}

/// Converts each string, whose bytes may not be the encoding that they claim to be.
pub(super) fn texts<T>(
    values: &Container,
    convert: impl FnMut(&[u8]) -> T,
) -> hdf5::Result<Vec<T>> {
    macro_rules! read {
        ($kind:ty) => {
            all::<$kind>(values)?
                .iter()
                .map(<$kind>::as_bytes)
                .map(convert)
                .collect()
        };
    }
    let kind = values
        .dtype()?
        .to_descriptor()
        .map_err(|cause| unreadable(values, &cause))?;
    Ok(match kind {
        TypeDescriptor::VarLenAscii => read!(VarLenAscii),
        TypeDescriptor::FixedAscii(_) => read!(FixedAscii<FIXED_BYTES>),
        TypeDescriptor::FixedUnicode(_) => read!(FixedUnicode<FIXED_BYTES>),
        _ => read!(VarLenUnicode),
    })
}

/// Every value of a dataset.
pub(super) fn all<T: H5Type>(values: &Container) -> hdf5::Result<Vec<T>> {
    values
        .read_raw()
        .map_err(|cause| unreadable(values, &cause))
}

/// The library's errors do not say which dataset they are about.
pub(super) fn unreadable(values: &Container, cause: &hdf5::Error) -> hdf5::Error {
    format!("{} cannot be read: {cause}", values.name()).into()
}

/// Opens a list that can be read: its filters are known, and its length is possible.
pub(super) fn dataset(group: &Group, name: &str) -> hdf5::Result<Dataset> {
    let path = format!("{}/{name}", group.name().trim_end_matches('/'));
    let dataset = group
        .dataset(name)
        .map_err(|_| format!("lacks the dataset {path}"))?;
    if let Some(filter) = dataset
        .filters()
        .iter()
        .find(|filter| !filter.is_available())
    {
        let name = match filter {
            Filter::User(ZSTD, _) => "the zstd filter".to_owned(),
            other => format!("HDF5 filter {}", other.id()),
        };
        return Err(format!("{path} needs {name}; only gzip and lzf can be read").into());
    }
    if dataset.ndim() != 1 || dataset.size() as u64 / MAX_NUMBERS_PER_BYTE > group.file()?.size() {
        return Err(format!("{path} has the impossible shape {:?}", dataset.shape()).into());
    }
    Ok(dataset)
}

/// A group whose datasets are columns of one length.
pub(crate) struct Table {
    group: Group,
    pub rows: usize,
}

impl Table {
    /// The table at `path`, as long as its column `key`, if the file has one.
    pub(crate) fn open(file: &Group, path: &str, key: &str) -> hdf5::Result<Option<Self>> {
        if !file.link_exists(path) {
            return Ok(None);
        }
        let group = file.group(path)?;
        Ok(Some(Self {
            rows: dataset(&group, key)?.size(),
            group,
        }))
    }

    pub(super) fn required(file: &Group, path: &str, key: &str) -> hdf5::Result<Self> {
        Self::open(file, path, key)?.ok_or_else(|| format!("lacks the group /{path}").into())
    }

    pub(super) fn column(&self, name: &str) -> hdf5::Result<Dataset> {
        let column = dataset(&self.group, name)?;
        if column.size() != self.rows {
            let (name, size, rows) = (column.name(), column.size(), self.rows);
            return Err(format!("{name} has {size} rows, where its table has {rows}").into());
        }
        Ok(column)
    }

    /// Whether the table has this column. The aggregate layout leaves unused ones empty.
    pub(super) fn has(&self, name: &str) -> bool {
        self.group
            .dataset(name)
            .is_ok_and(|column| column.size() > 0)
    }

    /// A column of numbers that are neither negative nor too large for `T`.
    pub(crate) fn naturals<T: TryFrom<i64>>(&self, name: &str) -> hdf5::Result<Vec<T>> {
        let convert = |(row, number): (usize, i64)| {
            let fault = || format!("{}/{name} is {number} in row {row}", self.group.name());
            T::try_from(number)
                .ok()
                .filter(|_| number >= 0)
                .ok_or_else(|| fault().into())
        };
        all(&*self.column(name)?)?
            .into_iter()
            .enumerate()
            .map(convert)
            .collect()
    }

    /// A column of numbers, which are all `absent` if there is no such column.
    pub(crate) fn numbers(&self, name: &str, absent: i64) -> hdf5::Result<Vec<i64>> {
        if self.has(name) {
            all(&*self.column(name)?)
        } else {
            Ok(vec![absent; self.rows])
        }
    }

    /// A column of strings, which are all empty if there is no such column.
    pub(crate) fn texts(&self, name: &str) -> hdf5::Result<Vec<String>> {
        if !self.has(name) {
            return Ok(vec![String::new(); self.rows]);
        }
        texts(&*self.column(name)?, |bytes| decode(bytes).0)
    }
}
