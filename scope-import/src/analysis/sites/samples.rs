//! Keeps the samples apart from the time that call sites have measured.

use rustc_hash::FxHashSet;

use super::rows::Site;
use crate::analysis::numbers::Numbers;
use crate::analysis::samples::{Count, LineRow, Samples};

/// The sampled lines without their samples in the routines of `sites`. A rank that waits often
/// spins, so a line's samples and the time of its MPI call would otherwise say the same thing twice.
pub(crate) fn lines_outside(
    numbers: &Numbers,
    samples: &Samples,
    sites: &[Site],
) -> Vec<LineRow<()>> {
    let routines = FxHashSet::from_iter(sites.iter().map(|site| site.routine));
    let is_outside = |count: &Count| {
        let region = count.region(numbers.profile);
        region.is_none_or(|region| !routines.contains(&region))
    };
    samples.lines(numbers.run, |count| is_outside(count).then_some(()))
}
