//! Where a job that has not finished is, or was when it died.

use scope::analysis::table::Align::{Left, Right};
use scope::analysis::table::{Table, indented, plain, units};
use scope::trace::ThreadInfo;
use serde_json::{Value, json};

use super::Section;
use crate::input::Unfinished;

pub(super) fn section(processes: &[Unfinished]) -> Option<Section> {
    let json = [(
        "unfinished".to_owned(),
        processes.iter().map(to_json).collect(),
    )];
    let text = processes
        .iter()
        .map(open_regions)
        .collect::<Vec<_>>()
        .join("\n");
    (!processes.is_empty()).then(|| Section {
        text,
        json: json.into_iter().collect(),
    })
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
        for (depth, (region, start)) in open.calls.iter().enumerate() {
            table.row([
                if depth == 0 {
                    thread_name(&open.thread)
                } else {
                    String::new()
                },
                indented(depth, &region.name),
                units::duration(process.now.saturating_sub(*start) as f64),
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

fn thread_name(thread: &ThreadInfo) -> String {
    match thread {
        ThreadInfo { name, .. } if !name.is_empty() => name.clone(),
        ThreadInfo { is_main: true, .. } => "main".to_owned(),
        ThreadInfo { native_id, .. } => format!("id {native_id}"),
    }
}

fn to_json(process: &Unfinished) -> Value {
    let threads = process.threads.iter().map(|open| {
        let calls = open.calls.iter().map(|(region, start)| {
            json!({"name": region.name, "open_ns": process.now.saturating_sub(*start)})
        });
        json!({"name": thread_name(&open.thread), "open": Value::from_iter(calls)})
    });
    json!({
        "trace": process.name.to_string_lossy(),
        "running": process.is_live,
        "threads": Value::from_iter(threads),
    })
}
