//! `scope-import info`: what this build is and can read.

use hdf5::filters;

use crate::error::Result;
use crate::output::sink;

pub(super) fn run() -> Result<()> {
    let (major, minor, patch) = hdf5::library_version();
    let linking = if cfg!(feature = "static") {
        "built in"
    } else {
        "the system's"
    };
    let filters = [
        ("gzip", filters::deflate_available()),
        ("lzf", filters::lzf_available()),
    ];
    let filters: Vec<_> = filters
        .iter()
        .filter(|(_, has)| *has)
        .map(|(name, _)| *name)
        .collect();
    let lines = [
        ("scope-import", env!("CARGO_PKG_VERSION").to_owned()),
        (
            "HDF5 library",
            format!("{major}.{minor}.{patch} ({linking})"),
        ),
        ("HDF5 filters", filters.join(", ")),
        (
            "reads",
            ".spt 1 and 2, .spx 1 and 2, journals 1 and 2, HDF5 schemas 2 and 3".to_owned(),
        ),
        (
            "writes",
            "HDF5 schema 3, as scope-profiler 0.7.5 reads it".to_owned(),
        ),
        ("threads", rayon::current_num_threads().to_string()),
    ];
    sink::print(|out| {
        Ok(lines
            .iter()
            .try_for_each(|(key, value)| writeln!(out, "{key:<14}{value}"))?)
    })
}
