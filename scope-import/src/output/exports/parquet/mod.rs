//! Parquet: a table of calls, or one of samples.

mod calls;
mod file;
mod samples;

use super::format::Out;
use crate::error::Result;
use crate::run::Run;

pub(super) use samples::write as write_samples;

/// The calls, unless there are only samples.
pub(super) fn write(runs: &[Run], out: Out) -> Result<()> {
    match runs
        .iter()
        .all(|run| run.call_count() == 0 && run.is_sampled())
    {
        true => samples::write(runs, out),
        false => calls::write(runs, out),
    }
}
