//! Where a job that has not finished is, or was when it died.

use scope_trace::table::Align::{Left, Right};
use scope_trace::table::{Table, indented, plain, units};

use crate::input::{Unfinished, thread_name};

pub(super) fn section(processes: &[Unfinished]) -> String {
    Vec::from_iter(processes.iter().map(open_regions)).join("\n")
}

/// The regions that each thread is in, as lines of plain text.
pub(crate) fn open_regions(process: &Unfinished) -> String {
    let name = process.name.with_extension("");
    let name = plain(&name.to_string_lossy()).into_owned();
    let state = if process.is_live {
        "is running"
    } else {
        "stopped"
    };
    if process.threads.is_empty() {
        return format!("{name} {state} outside any region\n");
    }
    let mut table = Table::new([
        ("thread", Left),
        ("region", Left),
        ("open for", Right),
        ("location", Left),
    ]);
    for open in &process.threads {
        for (depth, (region, open_ns)) in open.calls.iter().enumerate() {
            table.row([
                if depth == 0 {
                    thread_name(&open.thread)
                } else {
                    String::new()
                },
                indented(depth, &region.name),
                units::duration(*open_ns as f64),
                region
                    .locations
                    .first()
                    .map(ToString::to_string)
                    .unwrap_or_default(),
            ]);
        }
    }
    format!("{name} {state} in these regions\n{table}")
}
