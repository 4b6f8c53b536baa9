//! The frame export as HDF5.
//!
//! | Object | Content |
//! |---|---|
//! | P | `/openpfc/profiling` in schema 2, `/openpfc/profiling/runs/<id>` in schema 3 |
//! | P, attributes | `schema_version` (always 2), `openpfc_version`, and in schema 3 the metadata |
//! | P`/frame_metric_names`, P`/region_paths` | strings |
//! | P`/ranks/<r>`, attribute | `n_frames` |
//! | P`/ranks/<r>/frame_scalars` | a row for each frame, a column for each scalar |
//! | P`/ranks/<r>/<path>/inclusive`, `exclusive` | seconds for each frame |
//!
//! A dataset that would be empty is left out.

use std::collections::BTreeSet;
use std::io::{self, Read};
use std::ops::Range;

use hdf5::types::{VarLenAscii, VarLenUnicode};
use hdf5::{Dataset, Group, H5Type};
use ndarray::ArrayView2;

use super::WRITER;
use crate::json::Value;
use crate::output::{Draft, check_size_limit};
use crate::steps::path::without_nul;
use crate::steps::room;
use crate::steps::{RankSteps, StepRow, Steps};

/// How many numbers are gathered between writes.
const BLOCK_NUMBERS: usize = 1 << 21;

/// Writes one run, in the schema that its id selects.
pub fn write(steps: &Steps, draft: &Draft) -> io::Result<()> {
    if steps.schema_version() == 3 {
        return write_merged(&[(group_name(&steps.run_id), steps)], draft);
    }
    create(draft, &[steps], |root| write_payload(root, steps))
}

/// Writes runs in schema 3, each under a [`group_name`] of its own.
pub fn write_merged(runs: &[(String, &Steps)], draft: &Draft) -> io::Result<()> {
    let all = Vec::from_iter(runs.iter().map(|&(_, steps)| steps));
    create(draft, &all, |root| {
        write_versions(root, 3)?;
        let group = root.create_group("runs")?;
        (runs.iter()).try_for_each(|(name, steps)| write_run(&group.create_group(name)?, steps))
    })
}

fn create(
    draft: &Draft,
    runs: &[&Steps],
    fill: impl FnOnce(&Group) -> io::Result<()>,
) -> io::Result<()> {
    runs.iter()
        .try_for_each(|steps| room::require(memory_bound(steps)))?;
    check_room(draft, runs.iter().copied().map(size_bound).sum())?;
    let file = crate::hdf5_file::create(draft)?;
    fill(&file.create_group("openpfc/profiling")?)?;
    Ok(file.close()?)
}

/// After a write has failed the library cannot close its file, and crashes as the process exits.
/// So the room is tried first.
fn check_room(draft: &Draft, size: u64) -> io::Result<()> {
    check_size_limit(size)?;
    if crate::os::preallocate(draft.file(), 0..size).is_err() {
        io::copy(&mut io::repeat(0).take(size), &mut draft.file())?;
    }
    draft.file().set_len(0)
}

/// No file of this run is larger.
fn size_bound(steps: &Steps) -> u64 {
    /// The library's own records for a group with two datasets.
    const GROUP_BYTES: usize = 3 << 10;
    let text = |names: &[String]| names.iter().map(|name| 64 + name.len()).sum::<usize>();
    let paths = steps.paths();
    let per_rank = GROUP_BYTES * (paths.len() + 1) + 2 * text(paths);
    let per_frame = 8 * steps.width();
    let metadata = steps.metadata.iter();
    let metadata: usize = metadata
        .map(|(key, value)| 256 + key.len() + value.to_string().len())
        .sum();
    (32 << 10)
        + 2 * (metadata + text(paths) + text(steps.scalars())) as u64
        + per_rank as u64 * steps.ranks().len() as u64
        + per_frame as u64 * steps.total_frames() as u64
}

/// The library's own needs, its cache of groups, and one block. It does not survive a failed
/// allocation any better than a failed write.
fn memory_bound(steps: &Steps) -> usize {
    let groups = steps.ranks().len().saturating_mul(steps.paths().len() + 1);
    let frames = steps.ranks().iter().map(|rank| rank.frames).max();
    let block = 8 * steps.width() * Block::capacity(steps, frames.unwrap_or(0));
    (4 << 20) + groups.min(8192) * (32 << 10) + block
}

/// The name of the group for a run id.
pub fn group_name(run_id: &str) -> String {
    sanitise(run_id, b'-', "run")
}

fn write_run(run: &Group, steps: &Steps) -> io::Result<()> {
    let mut taken = BTreeSet::from(["schema_version", "openpfc_version"].map(String::from));
    for (key, value) in &steps.metadata {
        let key = sanitise(key, b'.', "meta_key");
        if taken.insert(key.clone()) {
            match value {
                Value::Text(text) => write_text(run, &key, text)?,
                other => write_text(run, &key, &other.to_string())?,
            }
        }
    }
    write_payload(run, steps)
}

/// Keeps letters, digits and `also`. Every other byte becomes an underscore.
fn sanitise(name: &str, also: u8, if_empty: &str) -> String {
    let is_kept = |byte: u8| byte.is_ascii_alphanumeric() || byte == also;
    let name = if name.is_empty() { if_empty } else { name };
    name.bytes()
        .map(|byte| if is_kept(byte) { byte.into() } else { '_' })
        .collect()
}

fn write_payload(payload: &Group, steps: &Steps) -> io::Result<()> {
    write_versions(payload, 2)?;
    write_names(payload, "frame_metric_names", steps.scalars())?;
    write_names(payload, "region_paths", steps.paths())?;
    let ranks = payload.create_group("ranks")?;
    for rank in steps.ranks() {
        let group = ranks.create_group(&rank.rank.to_string())?;
        let frames = i32::try_from(rank.frames).map_err(io::Error::other)?;
        write_attribute(&group, "n_frames", &frames)?;
        if frames > 0 {
            let mut block = Block::new(&group, steps, rank);
            steps.for_each_row(rank, |row| block.push(row))?;
            block.write()?;
        }
    }
    Ok(())
}

/// Consecutive frames of one rank, turned into columns.
struct Block<'a> {
    group: &'a Group,
    steps: &'a Steps,
    total: usize,
    capacity: usize,
    rows: Range<usize>,
    scalars: Vec<f64>,
    /// The inclusive and the exclusive times of each path.
    times: Vec<[Vec<f64>; 2]>,
}

impl<'a> Block<'a> {
    fn capacity(steps: &Steps, frames: usize) -> usize {
        (BLOCK_NUMBERS / steps.width().max(1)).max(64).min(frames)
    }

    fn new(group: &'a Group, steps: &'a Steps, rank: &RankSteps) -> Self {
        let capacity = Self::capacity(steps, rank.frames);
        let columns = |_| [(); 2].map(|()| Vec::with_capacity(capacity));
        Self {
            group,
            steps,
            total: rank.frames,
            capacity,
            rows: 0..0,
            scalars: Vec::with_capacity(capacity * steps.scalars().len()),
            times: steps.paths().iter().map(columns).collect(),
        }
    }

    fn push(&mut self, row: &StepRow) -> io::Result<()> {
        if self.rows.len() == self.capacity {
            self.write()?;
        }
        self.rows.end += 1;
        self.scalars.extend(&row.scalars);
        for ([inclusive, exclusive], timing) in self.times.iter_mut().zip(&row.times) {
            inclusive.push(timing.inclusive);
            exclusive.push(timing.exclusive);
        }
        Ok(())
    }

    fn write(&mut self) -> io::Result<()> {
        let rows = self.rows.clone();
        // Datasets are opened again for each block: an open one holds a buffer of 64 KiB.
        let dataset = |name: &str, shape: &[usize]| -> hdf5::Result<Dataset> {
            match rows.start {
                0 => self.group.new_dataset::<f64>().shape(shape).create(name),
                _ => self.group.dataset(name),
            }
        };
        let width = self.steps.scalars().len();
        if width > 0 {
            let scalars = ArrayView2::from_shape((rows.len(), width), &self.scalars);
            dataset("frame_scalars", &[self.total, width])?
                .write_slice(scalars.map_err(io::Error::other)?, (rows.clone(), ..))?;
            self.scalars.clear();
        }
        for (path, columns) in self.steps.paths().iter().zip(&mut self.times) {
            for (name, column) in ["inclusive", "exclusive"].into_iter().zip(columns) {
                dataset(&format!("{path}/{name}"), &[self.total])?
                    .write_slice(&column[..], rows.clone())?;
                column.clear();
            }
        }
        self.rows.start = rows.end;
        Ok(())
    }
}

fn write_versions(group: &Group, schema: i32) -> io::Result<()> {
    write_attribute(group, "schema_version", &schema)?;
    write_text(group, "openpfc_version", WRITER)
}

fn write_attribute<T: H5Type>(group: &Group, name: &str, value: &T) -> io::Result<()> {
    Ok(group.new_attr::<T>().create(name)?.write_scalar(value)?)
}

/// Tags text as ASCII, as the format does, unless that would be false.
fn write_text(group: &Group, name: &str, text: &str) -> io::Result<()> {
    match VarLenAscii::from_ascii(text) {
        Ok(ascii) => write_attribute(group, name, &ascii),
        Err(_) => write_attribute(group, name, &unicode(text)?),
    }
}

fn write_names(group: &Group, name: &str, names: &[String]) -> io::Result<()> {
    if names.is_empty() {
        return Ok(());
    }
    let builder = group.new_dataset_builder();
    let ascii: Result<Vec<_>, _> = names.iter().map(VarLenAscii::from_ascii).collect();
    if let Ok(ascii) = ascii {
        builder.with_data(&ascii).create(name)?;
    } else {
        let texts: io::Result<Vec<_>> = names.iter().map(|name| unicode(name)).collect();
        builder.with_data(&texts?).create(name)?;
    }
    Ok(())
}

fn unicode(text: &str) -> io::Result<VarLenUnicode> {
    without_nul(text).parse().map_err(io::Error::other)
}
