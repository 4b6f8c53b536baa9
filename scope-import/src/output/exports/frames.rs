//! `export frames-json` and `export frames-hdf5`.

use std::collections::HashSet;
use std::path::Path;

use scope_trace::export::{hdf5 as h5, json};
use scope_trace::steps::Steps;

use super::format::Options;
use crate::analysis::steps;
use crate::error::{Error, Result};
use crate::output::sink;
use crate::run::Run;

fn collect(
    runs: &[Run],
    Options {
        frame_region,
        run_ids,
        ..
    }: Options,
) -> Result<Vec<Steps>> {
    if !run_ids.is_empty() && run_ids.len() != runs.len() {
        return Err(Error::usage(format!(
            "--run-id must be given once for each run: {} here, not {}",
            runs.len(),
            run_ids.len()
        )));
    }
    let collect_run = |(index, run)| {
        let mut steps = steps::collect(run, frame_region)?;
        steps.check_padding().map_err(|cause| {
            Error::usage(format!("{cause}, or leave regions out with --exclude"))
        })?;
        if let Some(id) = run_ids.get(index) {
            steps.run_id.clone_from(id);
        }
        Ok(steps)
    };
    runs.iter().enumerate().map(collect_run).collect()
}

pub(super) fn export_json(runs: &[Run], options: Options, path: &Path) -> Result<()> {
    if runs.len() != 1 {
        return Err(Error::usage(
            "frames-json holds one run; frames-hdf5 merges several",
        ));
    }
    let steps = collect(runs, options)?;
    sink::write(path, |out| Ok(json::write(&steps[0], out)?))
}

pub(super) fn export_hdf5(runs: &[Run], options: Options, path: &Path) -> Result<()> {
    if path == Path::new("-") {
        return Err(Error::usage(
            "frames-hdf5 cannot go to stdout; name a file with -o",
        ));
    }
    let all = collect(runs, options)?;
    sink::replace(path, |draft| match &all[..] {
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
            sink::warn(&format!(
                "the run id {wanted} is taken, so {label} is stored as {name}; see --run-id"
            ));
        }
        (name, steps)
    };
    runs.iter().zip(all).map(name).collect()
}
