//! The calls that had not ended.

use scope_trace::ids::RegionId;
use serde_json::{Value, json};

use crate::run::Run;

/// By rank and thread, outermost first.
pub(crate) fn calls(run: &Run) -> Vec<Value> {
    let mut calls = Vec::new();
    for rank in run.ranks() {
        for thread in rank.thread_ids() {
            let open = rank.thread(thread).open.iter().map(|open| open.call);
            calls.extend(
                open.filter(|call| run.shows(RegionId(call.region)))
                    .map(|call| {
                        json!({
                            "rank": rank.id,
                            "thread": rank.thread_label(thread),
                            "name": run.name(call.region),
                            "open_ns": call.open_ns,
                            "leaked": call.is_leaked,
                        })
                    }),
            );
        }
    }
    calls
}
