//! Writes the parts of a profile in turn.

use std::path::Path;

use scope_trace::output::{Draft, check_size_limit, write_at};

use super::carried::Carried;
use super::target::{Target, size_without_events};
use super::{events, extras, index, metadata, threads};
use crate::analysis::profile::Profile;
use crate::error::{At, Result};
use crate::input::hdf5::seal_for;
use crate::output::sink;
use crate::progress::Progress;
use crate::run::Run;

/// Fills `draft`, which is to become `path`, and returns the profile that it needed on the way.
pub(crate) fn write(run: &Run, draft: &Draft, path: &Path, compress: bool) -> Result<Profile> {
    let _progress = Progress::start("importing", run.call_count().saturating_mul(2));
    check_size_limit(size_without_events(run)).at(path)?;
    let mut carried = Carried::read(run)?;
    let file = scope_trace::hdf5_file::create(draft).at(path)?;
    let target = Target {
        run,
        file: &file,
        raw: draft.file(),
        path,
    };

    let (profile, rows) = rayon::join(|| run.profile(), || events::write(&target, compress));
    let (profile, rows) = (profile?, rows?);
    index::write(&target, &profile, &rows, &mut carried).at(path)?;
    threads::write(&target, &carried).at(path)?;
    extras::write(&target, &profile)?;
    carried.copy_into(&file).at(path)?;
    metadata::write(&target).at(path)?;
    file.close().at(path)?;
    let summed = rows.into_iter().flat_map(|row| row.summed);
    let (end, seal) = seal_for(draft.path(), summed.collect())?;
    write_at(draft.file(), end, &seal).at(path)?;
    carried
        .left_out()
        .iter()
        .for_each(|warning| sink::warn(warning));
    Ok(profile)
}
