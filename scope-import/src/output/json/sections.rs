//! The keys that each analysis adds to `inspect --json`.

use serde_json::{Map, Value, json};

use super::mpi::mpi;
use super::openmp::openmp;
use super::{hang, sites};
use crate::analysis::examination::Examination;
use crate::analysis::findings::Finding;
use crate::analysis::hang::Hang;
use crate::analysis::numbers::View;
use crate::analysis::steps::{Series, SlowStep};
use crate::input::{Unfinished, thread_name};
use crate::run::Run;

pub(super) fn sections(examination: &Examination, view: &View) -> Map<String, Value> {
    let Examination { run, findings, .. } = examination;
    let (processes, traffic) = (&run.journals.unfinished, examination.mpi.as_ref());
    let series = examination.series.as_ref().filter(|_| view.lists_steps);
    let Hang { waiting, deadlocks } = &examination.hang;
    let with_sites = |mut mpi: Value| {
        let all = examination.sites.iter();
        mpi["sites"] = all.map(|site| sites::site(run, site)).collect();
        mpi
    };
    let keys = [
        (
            "unfinished",
            (!processes.is_empty()).then(|| processes.iter().map(unfinished).collect()),
        ),
        ("messages", traffic.map(|mpi| json!(mpi.traffic))),
        (
            "openmp",
            examination.openmp.as_ref().map(|it| openmp(run, it)),
        ),
        ("processes", Some(super::usage::processes(run).into())),
        ("mpi", traffic.map(mpi).map(with_sites)),
        (
            "waiting",
            (!waiting.is_empty()).then(|| {
                waiting
                    .iter()
                    .map(|it| hang::waiting(run.whole_job().unwrap_or(run), it))
                    .collect()
            }),
        ),
        (
            "deadlocks",
            (!waiting.is_empty()).then(|| deadlocks.iter().map(hang::deadlock).collect()),
        ),
        ("frames", series.map(steps)),
        (
            "findings",
            Some(findings.iter().map(|found| finding(run, found)).collect()),
        ),
    ];
    keys.into_iter()
        .filter_map(|(key, value)| Some((key.to_owned(), value?)))
        .collect()
}

fn unfinished(process: &Unfinished) -> Value {
    let threads = process.threads.iter().map(|open| {
        let calls = open
            .calls
            .iter()
            .map(|(region, open_ns)| json!({"name": region.name, "open_ns": open_ns}));
        json!({"name": thread_name(&open.thread), "open": Value::from_iter(calls)})
    });
    json!({
        "trace": process.name.to_string_lossy(),
        "running": process.is_live,
        "threads": Value::from_iter(threads),
    })
}

fn steps(series: &Series) -> Value {
    let ns = |time: f64| time.round() as i64;
    let slow_step = |slow: &SlowStep| {
        let cause = slow.cause.as_ref().map(|cause| {
            json!({
                "name": cause.name,
                "rank": cause.rank.0,
                "exclusive_ns": ns(cause.own),
                "usual_ns": ns(cause.usual),
            })
        });
        json!({
            "step": slow.step.frame.step,
            "rank": slow.step.rank.0,
            "wall_ns": ns(slow.step.wall),
            "mean_wall_ns": ns(slow.mean),
            "cause": cause,
        })
    };
    let mut steps = json!({
        "steps": series.count,
        "median_ns": ns(series.median),
        "slowest": Vec::from_iter(series.slowest.iter().map(slow_step)),
    });
    if series.basis().is_some() {
        steps["one_step_in"] = series.stride.width().into();
    }
    steps
}

fn finding(run: &Run, finding: &Finding) -> Value {
    let location = finding.location.as_ref();
    json!({
        "rule": finding.rule.name,
        "headline": finding.headline,
        "evidence": finding.evidence,
        "region": finding.region.map(|region| run.name_of(region)),
        "rank": finding.rank.map(|rank| rank.0),
        "file": location.map(|location| &location.file),
        "line": location.and_then(|location| location.line),
    })
}
