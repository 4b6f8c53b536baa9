//! The formats of `export`. Each is one file, and one entry of [`FORMATS`].

mod chrome;
mod csv;
mod flamegraph;
mod folded;
mod format;
mod frames;
mod json;
mod parquet;
mod paths;
mod sampled;
mod speedscope;
mod stream;
mod timeline;
mod titles;

pub(crate) use format::{Format, Options};

/// In the order that `--help` lists them.
#[rustfmt::skip]
pub(crate) const FORMATS: &[Format] = &[
    Format::new("chrome", "Every call and MPI message, for Perfetto and chrome://tracing", chrome::write).of_calls().alias("perfetto"),
    Format::new("speedscope", "Every call, for speedscope", speedscope::write).of_calls(),
    Format::with_options("folded", "Own time by call path, for flame graph tools", folded::export),
    Format::new("flamegraph", "An interactive flame graph in SVG", flamegraph::write),
    Format::new("csv", "One row for each rank, thread and call path", csv::write),
    Format::with_options("json", "Regions, call paths and their source locations", json::export),
    Format::new("parquet", "One row for each call, with its parent", parquet::write).of_calls().binary(),
    Format::new("parquet-samples", "One row for each sample, with its region and line", parquet::write_samples).of_calls().binary(),
    Format::new("timeline", "A readable log of the calls and where they came from", timeline::write).of_calls(),
    Format::with_options("frames-json", "Time steps in OpenPFC's JSON format", frames::export_json),
    Format::with_options("frames-hdf5", "Time steps in OpenPFC's HDF5 format", frames::export_hdf5).binary(),
];
