//! One row for each call, with its parent.

use std::io;

use parquet::data_type::{ByteArray, ByteArrayType, Int32Type, Int64Type};
use parquet::errors::ParquetError;
use parquet::file::writer::SerializedFileWriter;
use scope_trace::ids::RegionId;
use scope_trace::tree::{Closed, Open};

use super::file::{self, Group, ROWS_PER_GROUP, unwrapped};
use crate::error::Result;
use crate::output::exports::format::Out;
use crate::output::exports::stream::{self, Sink, threads};
use crate::run::Run;

const SCHEMA: &str = "message calls {
    required binary run (STRING);
    required int32 rank;
    required int32 thread;
    required binary thread_name (STRING);
    required int64 id;
    optional int64 parent_id;
    required int32 depth;
    required binary name (STRING);
    optional binary file (STRING);
    optional int32 line;
    required int64 start_ns;
    required int64 end_ns;
    required int64 duration_ns;
    required int64 exclusive_ns;
}";
const DELTA_COLUMNS: [&str; 6] = [
    "id",
    "parent_id",
    "start_ns",
    "end_ns",
    "duration_ns",
    "exclusive_ns",
];
pub(super) fn write(runs: &[Run], out: Out) -> Result<()> {
    let mut table = Table::new(out).map_err(unwrapped)?;
    for run in runs {
        let _progress = run.progress("exporting");
        (table.first_region, table.origin) = (table.regions.len(), run.span().start);
        table
            .regions
            .extend(run.region_ids().map(|id| Region::new(run, id)));
        for (rank, thread) in threads(run) {
            table.threads.push(Thread {
                run: run.label().into(),
                rank: rank.id as i32,
                index: thread.0 as i32,
                name: rank.thread_label(thread).as_str().into(),
            });
            stream::walk(run, rank, thread, &mut table)?;
            table.first_id += rank.thread(thread).walked_calls();
        }
    }
    Ok(table.finish(runs).map_err(unwrapped)?)
}

struct Table<'a> {
    writer: SerializedFileWriter<Out<'a>>,
    /// The row group that is being filled.
    rows: Vec<CallRecord>,
    regions: Vec<Region>,
    /// The last is the one being read, which the fields below are about.
    threads: Vec<Thread>,
    first_region: usize,
    first_id: u64,
    origin: i64,
}

struct Thread {
    run: ByteArray,
    rank: i32,
    index: i32,
    name: ByteArray,
}

struct Region {
    name: ByteArray,
    file: Option<ByteArray>,
    line: Option<i32>,
}

impl Region {
    fn new(run: &Run, region: RegionId) -> Self {
        let location = run.location_of(region);
        Self {
            name: run.title_of(region).as_ref().into(),
            file: location.map(|at| at.file.as_str().into()),
            line: location.and_then(|at| at.line?.try_into().ok()),
        }
    }
}

struct CallRecord {
    thread: usize,
    region: usize,
    id: i64,
    parent: Option<i64>,
    depth: i32,
    start: i64,
    end: i64,
    exclusive: i64,
}

impl Sink for Table<'_> {
    fn closed(&mut self, closed: &Closed, outer: &[Open]) -> io::Result<()> {
        let region = self.first_region + closed.call.region as usize;
        if self.rows.len() == ROWS_PER_GROUP {
            self.write_group().map_err(unwrapped)?;
        }
        self.rows.push(CallRecord {
            thread: self.threads.len() - 1,
            region,
            id: (self.first_id + closed.id) as i64,
            parent: outer
                .last()
                .map(|parent| (self.first_id + parent.id) as i64),
            depth: outer.len() as i32,
            start: closed.call.start.saturating_sub(self.origin),
            end: closed.call.end.saturating_sub(self.origin),
            exclusive: closed.exclusive_ns,
        });
        Ok(())
    }
}

impl<'a> Table<'a> {
    fn new(out: Out<'a>) -> Result<Self, ParquetError> {
        Ok(Self {
            writer: file::begin(out, SCHEMA, &DELTA_COLUMNS)?,
            rows: Vec::new(),
            regions: Vec::new(),
            threads: Vec::new(),
            first_region: 0,
            first_id: 0,
            origin: 0,
        })
    }

    /// The columns are in the order of [`SCHEMA`].
    fn write_group(&mut self) -> Result<(), ParquetError> {
        let thread = |row: &CallRecord| &self.threads[row.thread];
        let region = |row: &CallRecord| &self.regions[row.region];
        let mut group = Group {
            writer: self.writer.next_row_group()?,
            rows: &self.rows,
        };
        group.column::<ByteArrayType>(|row| Some(thread(row).run.clone()))?;
        group.column::<Int32Type>(|row| Some(thread(row).rank))?;
        group.column::<Int32Type>(|row| Some(thread(row).index))?;
        group.column::<ByteArrayType>(|row| Some(thread(row).name.clone()))?;
        group.column::<Int64Type>(|row| Some(row.id))?;
        group.column::<Int64Type>(|row| row.parent)?;
        group.column::<Int32Type>(|row| Some(row.depth))?;
        group.column::<ByteArrayType>(|row| Some(region(row).name.clone()))?;
        group.column::<ByteArrayType>(|row| region(row).file.clone())?;
        group.column::<Int32Type>(|row| region(row).line)?;
        group.column::<Int64Type>(|row| Some(row.start))?;
        group.column::<Int64Type>(|row| Some(row.end))?;
        group.column::<Int64Type>(|row| Some(row.end.saturating_sub(row.start)))?;
        group.column::<Int64Type>(|row| Some(row.exclusive))?;
        group.close()?;
        self.rows.clear();
        Ok(())
    }

    fn finish(mut self, runs: &[Run]) -> Result<(), ParquetError> {
        if !self.rows.is_empty() {
            self.write_group()?;
        }
        file::end(self.writer, runs)
    }
}
