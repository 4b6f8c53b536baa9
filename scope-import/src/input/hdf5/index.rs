//! The tables of a profile: its regions by rank, and its threads and tasks.

use std::collections::BTreeMap;
use std::path::Path;

use scope_trace::tree::Stats;
use scope_trace::{Location, RegionInfo};

use super::values::{self, Table};
use crate::input::parts::{Thread, decode_name};

/// `/region_table` and `/rank_region_index`.
pub(crate) struct Index {
    names: Vec<String>,
    pub rows: Vec<IndexRow>,
    pub table: Table,
}

/// One region on one rank.
pub(crate) struct IndexRow {
    pub rank: u32,
    name: u32,
    file: String,
    line: Option<u32>,
    pub(super) calls: u64,
    /// Where its events begin.
    pub(super) offset: u64,
    /// In the aggregate layout, its total, exclusive, shortest and longest time.
    times: [i64; 4],
}

impl IndexRow {
    pub(super) fn stats(&self) -> Stats {
        let mut stats = Stats::default();
        stats.calls = self.calls;
        [
            stats.total_ns,
            stats.exclusive_ns,
            stats.min_ns,
            stats.max_ns,
        ] = self.times;
        stats
    }
}

impl Index {
    pub(crate) fn read(
        file: &hdf5::File,
        path: &Path,
        is_aggregate: bool,
        warnings: &mut Vec<String>,
    ) -> hdf5::Result<Self> {
        let names = Table::required(file, "region_table", "names")?.column("names")?;
        let names = values::texts(&names, |name| decode_name(name, path, warnings))?;

        let table = Table::required(file, "rank_region_index", "ranks")?;
        let (ranks, ids) = (
            table.naturals("ranks")?,
            table.naturals::<u32>("region_ids")?,
        );
        if let Some(id) = ids.iter().find(|&&id| id as usize >= names.len()) {
            return Err(format!("has calls of region {id}, but only {} names", names.len()).into());
        }
        let calls = table.naturals(if is_aggregate {
            "aggregate_counts"
        } else {
            "event_counts"
        })?;
        let lines = table.numbers("source_lines", -1)?;
        let rows = table
            .texts("source_files")?
            .into_iter()
            .enumerate()
            .map(|(row, file)| IndexRow {
                rank: ranks[row],
                name: ids[row],
                file,
                line: lines[row].try_into().ok(),
                calls: calls[row],
                offset: 0,
                times: [0; 4],
            });
        let mut rows = Vec::from_iter(rows);

        if is_aggregate {
            for (slot, name) in ["totals", "exclusives", "minimums", "maximums"]
                .iter()
                .enumerate()
            {
                let times = values::all::<i64>(&*table.column(&format!("aggregate_{name}"))?)?;
                rows.iter_mut()
                    .zip(times)
                    .for_each(|(row, time)| row.times[slot] = time.max(0));
            }
        } else {
            let offsets = table.naturals("event_offsets")?;
            rows.iter_mut()
                .zip(offsets)
                .for_each(|(row, offset)| row.offset = offset);
        }
        Ok(Self { names, rows, table })
    }

    pub(super) fn rows_by_rank(&self) -> BTreeMap<u32, Vec<&IndexRow>> {
        let mut ranks = BTreeMap::<_, Vec<_>>::new();
        self.rows
            .iter()
            .for_each(|row| ranks.entry(row.rank).or_default().push(row));
        ranks
    }

    pub(crate) fn name(&self, row: &IndexRow) -> &str {
        &self.names[row.name as usize]
    }

    pub(super) fn region(&self, row: &IndexRow) -> RegionInfo {
        let location = (!row.file.is_empty()).then(|| Location::new(&row.file, row.line));
        RegionInfo::new(self.name(row), location)
    }
}

/// `/thread_table` and `/task_table`, each by rank and index.
#[derive(Default)]
pub(super) struct Threads {
    threads: BTreeMap<(u32, u32), (String, i64)>,
    tasks: BTreeMap<(u32, u32), (String, i64)>,
}

impl Threads {
    pub(super) fn read(file: &hdf5::File) -> hdf5::Result<Self> {
        let read = |path| -> hdf5::Result<_> {
            let Some(table) = Table::open(file, path, "ranks")? else {
                return Ok(BTreeMap::new());
            };
            let keys = table
                .naturals("ranks")?
                .into_iter()
                .zip(table.naturals("index")?);
            let values = table
                .texts("name")?
                .into_iter()
                .zip(table.numbers("native_id", 0)?);
            Ok(keys.zip(values).collect())
        };
        Ok(Self {
            threads: read("thread_table")?,
            tasks: read("task_table")?,
        })
    }

    pub(super) fn of_rank(&self, rank: u32) -> Vec<Thread> {
        let listed = || self.threads.range((rank, 0)..=(rank, u32::MAX));
        // A thread with any other name is a worker, even if it is the first that made a call.
        let main = listed()
            .find(|(_, (name, _))| name == "MainThread")
            .or(listed()
                .next()
                .filter(|(_, (name, _))| matches!(&**name, "" | "main")));
        let threads = listed().map(|(key, (name, native_id))| Thread {
            name: name.clone(),
            native_id: (*native_id).try_into().unwrap_or(0),
            is_main: main.is_some_and(|(main, _)| main == key),
            id: Some(key.1),
            ..Thread::default()
        });
        threads.collect()
    }

    pub(super) fn task_name(&self, rank: u32, task: u32) -> String {
        self.tasks
            .get(&(rank, task))
            .map_or_else(|| format!("task {task}"), |(name, _)| name.clone())
    }
}
