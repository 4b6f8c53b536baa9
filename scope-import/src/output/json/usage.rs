//! The kernel's account of each process and its threads.

use serde_json::{Value, json};

use crate::analysis::scheduling::{self, asleep_ns, has_queue_times};
use crate::run::{Rank, Run};

/// One for each rank that has an account.
pub(crate) fn processes(run: &Run) -> Vec<Value> {
    run.ranks().iter().filter_map(process).collect()
}

fn process(rank: &Rank) -> Option<Value> {
    let usage = rank.usage.as_ref()?;
    let if_known = |ns: i64| has_queue_times(rank).then_some(ns);
    let threads = scheduling::threads(rank).into_iter().map(|(id, times)| {
        json!({
            "name": id.map(|id| rank.thread_label(id)),
            "native_id": times.thread,
            "cpu_ns": times.cpu_ns,
            "kernel_ns": times.kernel_ns,
            "queued_ns": if_known(times.queued_ns),
            "asleep_ns": if_known(asleep_ns(&times)),
            "involuntary_switches": times.preemptions,
        })
    });
    Some(json!({
        "rank": rank.id,
        "peak_memory_bytes": usage.peak_memory_bytes,
        "allowed_cpus": usage.cpus,
        "cpu_quota": usage.cpu_quota,
        "threads": Value::from_iter(threads),
    }))
}
