//! Writes `/thread_table`, without which upstream takes overlapping threads for broken nesting.

use std::collections::BTreeMap;

use scope_trace::ids::ThreadId;

use super::carried::{Carried, NUMBERS, ThreadRow};
use super::columns::{column, text};
use super::target::Target;
use crate::run::Rank;

/// The id of each of a rank's threads. A rank that tells none apart has the one thread 0.
pub(super) fn ids(rank: &Rank) -> Vec<i64> {
    let unknown = if rank.threads.iter().any(|thread| thread.id.is_some()) {
        -1
    } else {
        0
    };
    rank.threads
        .iter()
        .map(|thread| thread.id.map_or(unknown, i64::from))
        .collect()
}

pub(super) fn write(target: &Target, carried: &Carried) -> hdf5::Result<()> {
    if !target.file.link_exists("events/thread_ids") {
        return Ok(());
    }
    let origin = super::metadata::start_time(target.run);
    let mut rows: BTreeMap<(u32, i64), ThreadRow> = carried.threads.clone();
    for rank in target.run.ranks() {
        for (index, (thread, id)) in rank.threads.iter().zip(ids(rank)).enumerate() {
            if id < 0 || thread.task.is_some() {
                continue;
            }
            let since_origin = |time: i64| match thread.call_count() {
                0 => -1,
                _ => time.saturating_sub(origin),
            };
            let (start, end) = (
                since_origin(thread.span.start),
                since_origin(thread.span.end),
            );
            let native_id = thread.native_id as i64;
            rows.entry((rank.id, id)).or_insert_with(|| ThreadRow {
                name: rank.thread_label(ThreadId::at(index)),
                daemon: 0,
                numbers: [native_id, native_id, start, end, -1],
            });
        }
    }

    let (table, rows) = (
        target.file.create_group("thread_table")?,
        Vec::from_iter(rows),
    );
    column(&table, "ranks", &rows, |((rank, _), _)| *rank)?;
    column(&table, "index", &rows, |((_, index), _)| *index)?;
    column(&table, "name", &rows, |(_, row)| text(&row.name))?;
    column(&table, "daemon", &rows, |(_, row)| row.daemon)?;
    for (slot, name) in NUMBERS.iter().enumerate() {
        column(&table, name, &rows, |(_, row)| row.numbers[slot])?;
    }
    Ok(())
}
