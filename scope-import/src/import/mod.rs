//! The default command: writes a run as scope-profiler's HDF5 profile, schema 3.

mod carried;
mod columns;
mod events;
mod extras;
mod index;
mod metadata;
mod threads;

use std::path::{Path, PathBuf};

use scope::trace::output::{Draft, check_size_limit};

use self::carried::Carried;
use crate::error::{At, Result};
use crate::input::Options;
use crate::progress::Progress;
use crate::{Profile, Run, inspect, output};

#[derive(Debug, clap::Args)]
#[group(id = "import")]
pub(crate) struct Args {
    /// Traces (.spt), HDF5 profiles or directories, which together are one run
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
    /// The HDF5 profile to write
    #[arg(short, long, value_name = "FILE", default_value = "profiling_data.h5")]
    output: PathBuf,
    /// A name for the run in tables and charts
    #[arg(long)]
    label: Option<String>,
    /// Nest the inputs in this profile, such as that of a Python driver
    #[arg(long, value_name = "OTHER.h5")]
    merge: Option<PathBuf>,
    /// Import all that is whole of a damaged trace, and say what was lost
    #[arg(long)]
    salvage: bool,
    /// Compress the calls with gzip: smaller, but slower to write and read
    #[arg(long)]
    compress: bool,
    /// Do not print the call tree
    #[arg(short, long)]
    quiet: bool,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let options = Options {
        salvage: args.salvage,
        merge: args.merge.clone(),
        ..Options::default()
    };
    let (mut run, profile) = output::replace(&args.output, |draft| {
        let mut run = Run::open_with(&args.inputs, &options)?;
        if let Some(label) = &args.label {
            run.label.clone_from(label);
        }
        let profile = write(&run, draft, &args.output, args.compress)?;
        Ok((run, profile))
    })?;
    run.prints_warnings = true;
    if args.quiet {
        return Ok(());
    }
    output::print(|out| {
        inspect::print_tree(out, &run, &profile)?;
        let path = args.output.to_string_lossy();
        Ok(writeln!(
            out,
            "\nwrote {}",
            scope::analysis::table::plain(&path)
        )?)
    })
}

/// Fills `draft`, which is to become `path`, and returns the profile that it needed on the way.
fn write(run: &Run, draft: &Draft, path: &Path, compress: bool) -> Result<Profile> {
    let _progress = Progress::start("importing", run.call_count().saturating_mul(2));
    check_size_limit(size_without_events(run)).at(path)?;
    let mut carried = Carried::read(run)?;
    let file = hdf5::File::create(draft.path()).at(path)?;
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
    carried
        .left_out()
        .iter()
        .for_each(|warning| output::warn(warning));
    Ok(profile)
}

/// An upper estimate of the tables, which the library writes with no check of `ulimit -f`.
fn size_without_events(run: &Run) -> u64 {
    let text = |region| {
        (run.name(region).len() + run.location(region).map_or(0, |at| at.file.len())) as u64
    };
    let threads = run.ranks().iter().flat_map(|rank| &rank.threads);
    let regions = threads.flat_map(|thread| {
        let folded = thread.summary.iter().flatten().map(|node| node.region);
        thread.slices.iter().map(|slice| slice.region).chain(folded)
    });
    (64 << 10) + regions.map(|region| 512 + 2 * text(region)).sum::<u64>()
}

/// The profile that is being written.
struct Target<'a> {
    run: &'a Run,
    file: &'a hdf5::File,
    /// The same file, for what is written past the library.
    raw: &'a std::fs::File,
    /// Its final name, for errors.
    path: &'a Path,
}

impl Target<'_> {
    /// Refuses to add `bytes` if that could take the file past `ulimit -f`.
    fn make_room(&self, bytes: u64) -> Result<()> {
        let size = self.file.size() + size_without_events(self.run);
        check_size_limit(size.saturating_add(bytes)).at(self.path)
    }
}
