//! Writes the attributes of the root and of `/metadata`.

use super::columns::{set, text};
use super::target::Target;
use crate::input::hdf5::METADATA_ALIASES;
use crate::run::Run;

const SCHEMA: i64 = 3;
const TRACE_FORMAT: i64 = 2;

/// What upstream counts times from: the start that a driver recorded, or else the first call.
pub(super) fn start_time(run: &Run) -> i64 {
    run.origin.unwrap_or(run.span().start)
}

/// Adds to what was copied from an input profile, which keeps its values and their types.
pub(super) fn write(&Target { run, file, .. }: &Target) -> hdf5::Result<()> {
    set(file, "scope_profiler_schema", &SCHEMA)?;
    set(
        file,
        "storage_layout",
        &text(if run.is_summary() {
            "aggregate"
        } else {
            "columnar"
        }),
    )?;

    let group = file
        .group("metadata")
        .or_else(|_| file.create_group("metadata"))?;
    set(&group, "label", &text(run.label()))?;
    if let Some(ended) = run.ended() {
        set(&group, "scope_ended", &text(ended.name()))?;
    }
    // An input may have been a wider window than this.
    for (key, value) in run.window_metadata() {
        set(&group, &key, &text(&value))?;
    }
    let is_new = |key: &str| !key.is_empty() && !key.contains('\0') && group.attr(key).is_err();

    let numbers = [
        ("start_time_ns", Some(start_time(run))),
        ("trace_format_version", Some(TRACE_FORMAT)),
        ("mpi_size", run.size().map(i64::from)),
    ];
    for (key, number) in numbers {
        if let Some(number) = number.filter(|_| is_new(key)) {
            set(&group, key, &number)?;
        }
    }
    let texts = run
        .metadata
        .iter()
        .map(|(key, value)| (key.as_str(), value.as_str()));
    for (key, value) in texts.chain([("source", "native")]) {
        let alias = METADATA_ALIASES.iter().find(|(_, ours)| *ours == key);
        let key = alias.map_or(key, |(theirs, _)| theirs);
        if is_new(key) {
            set(&group, key, &text(value))?;
        }
    }
    Ok(())
}
