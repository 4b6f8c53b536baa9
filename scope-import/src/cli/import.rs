//! `scope-import import`, which is also what the bare form does.

use std::path::PathBuf;

use scope_trace::table::plain;

use super::input::Opened;
use super::window::Window;
use crate::error::Result;
use crate::input::Options;
use crate::output::text::inspect::write_tree;
use crate::output::{hdf5, sink};
use crate::run::Run;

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
    #[command(flatten)]
    window: Window,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    args.window.refuse_idle_frame_region()?;
    let options = Options {
        salvage: args.salvage,
        merge: args.merge.clone(),
        ..Options::default()
    };
    let (run, profile) = sink::replace(&args.output, |draft| {
        let mut run = Run::open_with(&args.inputs, &options)?;
        if let Some(label) = &args.label {
            run.label.clone_from(label);
        }
        args.window.apply(&mut run)?;
        let profile = hdf5::write(&run, draft, &args.output, args.compress)?;
        Ok((run, profile))
    })?;
    let runs = Opened(vec![run]);
    if args.quiet {
        return Ok(());
    }
    sink::print(|out| {
        write_tree(out, &runs[0], &profile)?;
        Ok(writeln!(
            out,
            "\nwrote {}",
            plain(&args.output.to_string_lossy())
        )?)
    })
}
