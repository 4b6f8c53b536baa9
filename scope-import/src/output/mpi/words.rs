//! What the figures about MPI are of, and what they cannot say.

use scope_trace::table::units::{counted, duration};

use crate::analysis::mpi::MpiUse;
use crate::run::Run;

/// The time that the share of MPI is a share of.
pub(crate) fn base(run: &Run, mpi: &MpiUse) -> &'static str {
    let has_init = mpi.ranks.iter().all(|rank| rank.has_init);
    let has_finalize = mpi.ranks.iter().all(|rank| rank.has_finalize);
    match (run.window(), has_init, has_finalize) {
        (Some(_), ..) => "the ranks' time in the window, less MPI_Init and MPI_Finalize",
        (None, true, true) => "the time between MPI_Init and MPI_Finalize",
        (None, true, false) => "the time from MPI_Init to the end of the recording",
        (None, false, true) => "the recorded time before MPI_Finalize",
        (None, false, false) => "the recorded time",
    }
}

/// Which ranks the efficiencies are of, if that needs saying.
pub(crate) fn efficiency_scope(mpi: &MpiUse) -> Option<String> {
    let ranks = mpi.job.len() as u64;
    match mpi.missing_ranks {
        0 => mpi.hides_ranks().then(|| format!("of all {ranks} ranks")),
        _ => Some(format!("of only the {} here", counted(ranks, "rank"))),
    }
}

pub(crate) fn caveats(run: &Run, mpi: &MpiUse) -> Vec<String> {
    let mut caveats = Vec::new();
    if mpi.missing_ranks > 0 {
        let all = mpi.job.len() as u64 + mpi.missing_ranks;
        caveats.push(format!(
            "There is no trace of {} of the {all} ranks, so the job's load balance, its critical \
             path and the true causes of its waits cannot be known. Waits are lower bounds, and \
             time that may be a wait for a missing rank is unexplained.",
            mpi.missing_ranks
        ));
    }
    if mpi.hides_ranks() {
        caveats.push(format!(
            "Times, waits and volumes are those of the chosen ranks. Causes and the critical path \
             are traced through all {}.",
            mpi.job.len()
        ));
    }
    if run.is_summary() {
        caveats.push(
            "A summary has no single messages, so its waits cannot be explained, and it has \
             point-to-point volumes only."
                .to_owned(),
        );
    }
    if mpi.clock_uncertainty_ns > 0 {
        let uncertainty = duration(mpi.clock_uncertainty_ns as f64);
        caveats.push(format!(
            "The ranks' clocks are aligned to within {uncertainty}."
        ));
    }
    if mpi.unmatched > 0 {
        let messages = counted(mpi.unmatched, "message");
        caveats.push(format!(
            "Only one side of {messages} was recorded, so some waits may be off."
        ));
    }
    if mpi.arrived_early > 0 {
        let messages = counted(mpi.arrived_early, "message");
        caveats.push(format!(
            "{messages} seemed to arrive before being sent: the clocks drifted apart, or the \
             ranks did not record the same period."
        ));
    }
    caveats
}
