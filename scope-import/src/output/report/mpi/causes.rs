//! The work that others waited for, and the work that decides how long the run takes.

use super::data::{Cause, CriticalWork, Rows, Work};
use super::names::Names;
use crate::analysis::findings::shown;
use crate::analysis::mpi::{FunctionPart, MpiUse};
use crate::output::mpi::worth_a_row;
use crate::output::report::figures::rounded;

pub fn causes(names: Names, mpi: &MpiUse) -> Rows<Cause> {
    let total = mpi.split.wait_ns();
    let rows = mpi.causes.iter().map(|it| Cause {
        work: Work {
            named: names.of_work(it.region.as_deref()),
            rank: it.rank.0,
            time: mpi.per_rank_ns(it.wait_ns),
            part: part(it.wait_ns, total),
            functions: functions(&it.estimated_functions),
        },
        passed_on: part(it.wait_ns - it.direct_ns, it.wait_ns),
    });
    let times = mpi.causes.iter().map(|it| it.wait_ns);
    Rows::first(worth_a_row(times, total), rows)
}

pub fn critical_path(names: Names, mpi: &MpiUse) -> Option<(i64, Rows<CriticalWork>)> {
    let path = mpi.critical_path.as_ref().filter(|_| mpi.job.len() > 1)?;
    let rows = path.regions.iter().map(|it| CriticalWork {
        work: Work {
            named: names.of_work(it.region.as_deref()),
            rank: it.rank.0,
            time: it.path_ns,
            part: part(it.path_ns, path.length_ns),
            functions: functions(&it.estimated_functions),
        },
        rank_part: part(it.rank_ns, it.path_ns),
    });
    let times = path.regions.iter().map(|it| it.path_ns);
    let rows = Rows::first(worth_a_row(times, path.length_ns), rows);
    Some((path.length_ns, rows))
}

fn part(ns: i64, whole_ns: i64) -> f64 {
    rounded(ns as f64 / whole_ns.max(1) as f64)
}

fn functions(parts: &[FunctionPart]) -> Vec<(String, f64)> {
    let function = |it: &FunctionPart| (shown(&it.name), rounded(it.part));
    parts.iter().map(function).collect()
}
