//! `export frames-json` and `export frames-hdf5`.

use std::collections::HashSet;
use std::path::Path;

use scope::__frames::{Steps, hdf5 as h5, json};

use super::collect::{FrameRegion, collect, no_frames};
use crate::error::{Error, Result};
use crate::output;
use crate::run::Run;

/// The options that the two frame formats add to `export`.
#[derive(Clone, Debug, Default, clap::Args)]
pub(crate) struct ExportArgs {
    #[command(flatten)]
    frame_region: FrameRegion,
    /// The run's id in a frame export, which selects schema 3; repeat it for each run
    #[arg(long, value_name = "ID")]
    run_id: Vec<String>,
}

impl ExportArgs {
    /// Whether any of these options was used.
    pub(crate) fn is_given(&self) -> bool {
        self.frame_region.name().is_some() || !self.run_id.is_empty()
    }

    fn collect(&self, runs: &[Run]) -> Result<Vec<Steps>> {
        if !self.run_id.is_empty() && self.run_id.len() != runs.len() {
            return Err(Error::usage(format!(
                "--run-id must be given once for each run: {} here, not {}",
                runs.len(),
                self.run_id.len()
            )));
        }
        let region = self.frame_region.name();
        let collect_run = |(index, run)| {
            let mut steps = collect(run, region)?.ok_or_else(|| no_frames(run, region))?;
            if let Some(id) = self.run_id.get(index) {
                steps.run_id.clone_from(id);
            }
            Ok(steps)
        };
        runs.iter().enumerate().map(collect_run).collect()
    }
}

pub(crate) fn export_json(runs: &[Run], args: &ExportArgs, path: &Path) -> Result<()> {
    if runs.len() != 1 {
        return Err(Error::usage(
            "frames-json holds one run; frames-hdf5 merges several",
        ));
    }
    let steps = args.collect(runs)?;
    output::write(path, |out| Ok(json::write(&steps[0], out)?))
}

pub(crate) fn export_hdf5(runs: &[Run], args: &ExportArgs, path: &Path) -> Result<()> {
    if path == Path::new("-") {
        return Err(Error::usage(
            "frames-hdf5 cannot go to stdout; name a file with -o",
        ));
    }
    let all = args.collect(runs)?;
    output::replace(path, |draft| match &all[..] {
        [steps] => Ok(h5::write(steps, draft)?),
        _ => Ok(h5::write_merged(&named(runs, &all), draft)?),
    })
}

/// Gives each run a group of its own: by its id, or else by its label.
fn named<'a>(runs: &[Run], all: &'a [Steps]) -> Vec<(String, &'a Steps)> {
    let mut taken = HashSet::new();
    let name = |(run, steps): (&Run, &'a Steps)| {
        let wanted = h5::group_name(match steps.run_id.as_str() {
            "" => run.label(),
            id => id,
        });
        // Two runs of one Slurm job have the same id.
        let (mut name, mut number) = (wanted.clone(), 1);
        while !taken.insert(name.clone()) {
            number += 1;
            name = format!("{wanted}_{number}");
        }
        if name != wanted {
            let label = run.label();
            output::warn(&format!(
                "the run id {wanted} is taken, so {label} is stored as {name}; see --run-id"
            ));
        }
        (name, steps)
    };
    runs.iter().zip(all).map(name).collect()
}
