//! `/scope`: an `.spx` image for each rank, which `import` adds to upstream's schema.

use std::collections::BTreeMap;
use std::ops::Range;

use super::values::{self, Table};
use crate::error::{Error, Result};
use crate::input::parts::{Companion, Part, Source, decode};

/// The version of the group's layout.
pub(crate) const VERSION: i64 = 1;

/// Where in the file each rank's image is.
pub(super) struct Extras(BTreeMap<u32, Range<u64>>);

impl Extras {
    /// Also adds the warnings that the import gave.
    pub(super) fn open(
        file: &hdf5::File,
        warnings: &mut Vec<String>,
    ) -> hdf5::Result<Option<Self>> {
        let Ok(group) = file.group("scope") else {
            return Ok(None);
        };
        let version = values::attribute(&group, "version").unwrap_or_default();
        if version != VERSION.to_string() {
            return Err(
                format!("it has version {version}, where this build reads {VERSION}").into(),
            );
        }
        let table = Table::required(file, "scope", "ranks")?;
        let images = values::dataset(&group, "spx")?;
        let base = images.offset().or((table.rows == 0).then_some(0));
        let base = base.ok_or("/scope/spx has been repacked, and can only be read contiguous")?;
        let (offsets, lengths) = (
            table.naturals("spx_offsets")?,
            table.naturals("spx_lengths")?,
        );
        let range = |(offset, length): (u64, u64)| {
            let start = base.saturating_add(offset);
            start..start.saturating_add(length)
        };
        let ranges = offsets.into_iter().zip(lengths).map(range);
        let images = table.naturals("ranks")?.into_iter().zip(ranges).collect();
        warnings.extend(values::texts(
            &*values::dataset(&group, "warnings")?,
            |text| decode(text).0,
        )?);
        Ok(Some(Self(images)))
    }

    pub(super) fn ranks(&self) -> impl Iterator<Item = u32> {
        self.0.keys().copied()
    }

    /// The rank without its calls, and the region of each of its `rows` in the index.
    pub(super) fn part(&self, source: &Source, id: u32, rows: usize) -> Result<(Part, Vec<u32>)> {
        let mismatch = || Error::file(source.path(), "/scope does not match the profile");
        let range = self.0.get(&id).ok_or_else(mismatch)?.clone();
        let (companion, extras, _) = Companion::open(source.file.clone(), range)?;
        let regions: Vec<_> = extras.slices.iter().map(|slice| slice.region).collect();
        if regions.len() != rows {
            return Err(mismatch());
        }
        Ok((Part::of_extras(id, extras, companion), regions))
    }
}
