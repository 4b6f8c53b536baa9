//! MPI calls by the line that makes them.

use serde_json::{Value, json};

use crate::analysis::sites::Site;
use crate::run::Run;

pub(super) fn site(run: &Run, site: &Site) -> Value {
    let (names, origin) = (run.names(), site.origin);
    json!({
        "call": run.name_of(site.routine),
        "function": origin.name(run),
        "library": names.function(origin.function).library,
        "file": origin.line.map(|it| names.file(it.file)),
        "line": origin.line.map(|it| it.line),
        "calls": site.sum.calls,
        "total_ns": site.sum.total_ns,
        "row_ns": site.time.whole_ns(),
        "share": site.time.share,
        "wait_ns": site.wait_ns,
        "bytes": site.bytes(),
        "sent_bytes": site.sum.sent,
        "received_bytes": site.sum.received,
    })
}
