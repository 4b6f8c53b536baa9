//! Where the time in MPI went: by kind, by call path and by call site.

use scope_trace::table::plain;
use scope_trace::table::units::duration;

use super::data::{Kind, MOST_ROWS, Rows, Site, Wait};
use super::names::Names;
use crate::analysis::findings::shown;
use crate::analysis::mpi::{self, MpiUse, WaitKind};
use crate::analysis::sites;
use crate::input::symbols::hint;
use crate::output::mpi::base;
use crate::output::report::breakdown::{Breakdown, Use};
use crate::output::report::figures::rounded;
use crate::output::report::words::typeset;
use crate::run::Run;

/// A wait with less of the time in MPI is not worth a row.
const LEAST_PART: f64 = 0.001;

/// The mean rank's time. That in MPI is divided further if its parts are known and fit in it.
pub fn breakdown(run: &Run, mpi: &MpiUse) -> Breakdown {
    let per_rank = |ns: f64| ns / mpi.ranks.len() as f64;
    let whole = per_rank(mpi.ranks.iter().map(|rank| rank.run_ns as f64).sum());
    let in_mpi = mpi.share() * whole;
    let mut parts = vec![("Outside MPI", Use::Work, whole - in_mpi)];
    if mpi.volumes.is_none() || mpi.adds_threads() {
        parts.push(("In MPI", Use::Overhead, in_mpi));
    } else {
        let split = &mpi.split;
        let [wait, transfer, rest] = [split.wait_ns(), split.transfer_ns, split.unexplained_ns]
            .map(|ns| per_rank(ns as f64));
        parts.extend([
            ("Waiting for other ranks", Use::Wait, wait),
            ("Transfer", Use::Overhead, transfer),
            ("Unexplained", Use::Unknown, rest),
        ]);
    }
    Breakdown::new(format!("Of {}", base(run, mpi)), whole, &parts)
}

pub fn kinds_and_waits(names: Names, mpi: &MpiUse) -> (Vec<Kind>, Vec<Wait>) {
    let (split, total) = (&mpi.split, mpi.split.total_ns() as f64);
    if mpi.volumes.is_none() || total <= 0.0 {
        return Default::default();
    }
    let all = Vec::from_iter(mpi.waits.iter().filter(|wait| names.shows(wait.node)));
    let (listed, rest): (Vec<_>, Vec<_>) = (all.into_iter().enumerate())
        .partition(|(at, wait)| *at < MOST_ROWS && wait.wait_ns as f64 >= LEAST_PART * total);
    let wait = |(_, wait): (usize, &mpi::Wait)| Wait {
        call: names.of_path(wait.node),
        kind: wait.kind.label(),
        time: mpi.per_rank_ns(wait.wait_ns),
        part: rounded(wait.wait_ns as f64 / total),
        share: rounded(wait.share),
        calls: wait.calls,
        cause: wait.caused_by.0,
        caused_part: rounded(wait.caused_part()),
        root: wait.root_rank.0,
        root_part: rounded(wait.root_part()),
    };

    let kind = |name, meaning: &str, ns: i64| Kind {
        name,
        meaning: typeset(meaning),
        time: mpi.per_rank_ns(ns),
        part: rounded(ns as f64 / total),
        more: rest.iter().filter(|it| it.1.kind.label() == name).count(),
    };
    let mut unexplained =
        "Calls that have not returned, or whose partner is not on record".to_owned();
    if let Some((name, ns)) = &split.most_unexplained {
        let time = duration(mpi.per_rank_ns(*ns) as f64);
        unexplained += &format!(": {time} of it in `{}`", shown(name));
    }
    let waits = (split.waits.iter()).map(|&(it, ns)| kind(it.label(), meaning(it), ns));
    let mut kinds = Vec::from_iter(waits.chain([
        kind(
            "transfer",
            "Moving data, once all partners were there",
            split.transfer_ns,
        ),
        kind("unexplained", &unexplained, split.unexplained_ns),
    ]));
    kinds.retain(|kind| kind.time > 0);
    kinds.sort_by_key(|kind| -kind.time);
    (kinds, listed.into_iter().map(wait).collect())
}

fn meaning(kind: WaitKind) -> &'static str {
    match kind {
        WaitKind::LateSender => "The message had not been sent yet",
        WaitKind::LateReceiver => "The receiver was not ready for the message",
        WaitKind::Collective => "Another rank had not reached the call yet",
        WaitKind::Scan => "A lower rank had not reached the scan yet",
        WaitKind::Neighbourhood => "A neighbour had not reached the call yet",
    }
}

pub fn sites(names: Names, sites: &[sites::Site]) -> Rows<Site> {
    let site = |site: &sites::Site| Site {
        call: names.of_region(site.routine),
        waiting: site.row_wait_ns().map(|ns| ns.round_ties_even() as i64),
        sent: site.sum.sent,
        received: site.sum.received,
    };
    let all: f64 = sites.iter().map(|site| site.time.ns).sum();
    let large = sites.partition_point(|site| site.time.ns >= LEAST_PART * all);
    Rows::first(large, sites.iter().map(site))
}

pub fn site_advice(run: &Run, sites: &[sites::Site]) -> Option<String> {
    let origins = sites.iter().take(MOST_ROWS).map(|site| site.origin);
    let mut lineless = origins.filter(|origin| origin.line.is_none());
    let advice = lineless.find_map(|origin| hint(run.names().function(origin.function)))?;
    Some(format!("{}.", plain(&advice)))
}
