//! The second call tree of a report, in which the parents that were not recorded are inferred.

use crate::analysis::numbers::Numbers;
use crate::analysis::profile::Profile;
use crate::analysis::samples::{SampleCounter, Samples};
use crate::error::Result;

/// Reads the run again, unless it has one tree already or nothing can be inferred.
pub(super) fn infer(numbers: &Numbers) -> Result<Option<(Profile, Option<Samples>)>> {
    let run = numbers.run;
    if run.is_summary() || run.infers_parents || numbers.trees().nth(1).is_none() {
        return Ok(None);
    }
    let counter = SampleCounter::new(run);
    let profile = run.profile_inferring(true, &counter)?;
    let samples = counter.map(|it| it.into_samples(&profile)).transpose()?;
    Ok((profile.widest_crew() > 0).then_some((profile, samples)))
}
