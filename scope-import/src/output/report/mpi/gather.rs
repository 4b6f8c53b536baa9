//! Puts the section's tables together.

use super::data::Mpi;
use super::names::Names;
use super::{causes, moved, time};
use crate::analysis::findings::Subject;
use crate::analysis::mpi::MpiUse;
use crate::analysis::sites::Site;
use crate::output::mpi::{base, caveats, efficiency_scope};
use crate::output::report::figures::rounded;
use crate::output::report::selection::Selection;

pub fn gather(subject: &Subject, selection: &Selection, mpi: &MpiUse, sites: &[Site]) -> Mpi {
    let (run, names) = (subject.run, Names { subject, selection });
    let efficiency = mpi.efficiency();
    let scope = efficiency_scope(mpi).map(|it| format!(", {it}"));
    let (kinds, waits) = time::kinds_and_waits(names, mpi);
    let (labels, traffic) = moved::matrix(run, mpi);
    Mpi {
        hint: format!(
            "Time in MPI is a share of {}. Parallel efficiency is load balance times communication efficiency{}.",
            base(run, mpi),
            scope.unwrap_or_default(),
        ),
        notices: caveats(run, mpi),
        figures: vec![
            ("Time in MPI", rounded(mpi.share())),
            ("Load balance", rounded(efficiency.load_balance)),
            (
                "Communication efficiency",
                rounded(efficiency.communication),
            ),
            ("Parallel efficiency", rounded(efficiency.parallel)),
        ],
        breakdown: time::breakdown(run, mpi),
        adds_threads: mpi.adds_threads(),
        kinds,
        waits,
        causes: causes::causes(names, mpi),
        critical_path: causes::critical_path(names, mpi),
        sites: time::sites(names, sites),
        site_advice: time::site_advice(run, sites),
        volumes: moved::volumes(names, mpi),
        sizes: moved::sizes(mpi),
        labels,
        traffic,
    }
}
