//! The key `openmp` of `inspect --json`.

use scope_trace::ids::RegionId;
use serde_json::{Value, json};

use crate::analysis::openmp::{Loop, Member, OpenMpUse, ParallelRegion};
use crate::run::Run;

pub(super) fn openmp(run: &Run, analysis: &OpenMpUse) -> Value {
    let ns = |time: f64| time.round() as i64;
    let file = |region: RegionId| run.location_of(region).map(|it| &it.file);
    let line = |region: RegionId| run.location_of(region).and_then(|it| it.line);
    let region = |it: &ParallelRegion| {
        json!({
            "name": run.name_of(it.region),
            "file": file(it.region),
            "line": line(it.region),
            "calls": it.calls,
            "threads": it.threads,
            "time_ns": ns(it.time_ns),
            "work_ns": ns(it.work.mean_ns),
            "wait_ns": ns(it.wait_ns()),
            "load_balance": it.work.ratio(),
        })
    };
    let a_loop = |it: &Loop| {
        json!({
            "region": run.name_of(it.parallel),
            "ends_with": run.name_of(it.end),
            "file": file(it.end),
            "line": line(it.end),
            "calls": it.calls,
            "mean_ns": ns(it.work.mean_ns),
            "slowest_ns": ns(it.work.slowest_ns),
            "lost_ns": ns(it.work.lost_ns()),
            "load_balance": it.work.ratio(),
        })
    };
    let member = |it: &Member| {
        json!({
            "rank": it.rank.0,
            "name": run.find_rank(it.rank).map(|rank| rank.thread_label(it.thread)),
            "work_ns": it.work_ns,
            "inner_wait_ns": it.inner_wait_ns,
            "closing_wait_ns": it.closing_wait_ns,
        })
    };
    json!({
        "threads_per_rank": analysis.threads,
        "serial_ns": ns(analysis.serial_ns),
        "serial_share": analysis.serial_share(),
        "load_balance": analysis.load_balance(),
        "wait_share": analysis.wait_share(),
        "by_execution": analysis.is_by_execution,
        "efficiency": {
            "hybrid": analysis.hybrid,
            "mpi": analysis.mpi,
            "openmp": (analysis.mpi.is_some() || !analysis.has_mpi).then_some(analysis.openmp),
        },
        "regions": Value::from_iter(analysis.regions.iter().map(region)),
        "loops": Value::from_iter(analysis.loops.iter().map(a_loop)),
        "threads": Value::from_iter(analysis.members.iter().map(member)),
    })
}
