//! One row for each sample, with its step, region, function and line.

use parquet::data_type::{ByteArray, ByteArrayType, Int32Type, Int64Type};
use parquet::errors::ParquetError;
use parquet::file::writer::SerializedFileWriter;
use scope_trace::Frame;
use scope_trace::ids::ThreadId;

use super::file::{self, Group, unwrapped};
use crate::error::Result;
use crate::output::exports::format::Out;
use crate::output::exports::sampled::{NamedSample, Sampled};
use crate::run::{Rank, Run};

const SCHEMA: &str = "message samples {
    required binary run (STRING);
    required int32 rank;
    required int32 thread;
    required binary thread_name (STRING);
    required int64 time_ns;
    required int64 period_ns;
    optional int64 step;
    optional binary region (STRING);
    required binary function (STRING);
    required binary library (STRING);
    optional binary file (STRING);
    optional int32 line;
    required binary stack (STRING);
}";
/// Fewer than of calls, as each row holds a stack.
const ROWS_PER_GROUP: usize = 1 << 16;

struct SampleRow<'a> {
    rank: &'a Rank,
    thread: ThreadId,
    period_ns: i64,
    step: Option<i64>,
    sample: NamedSample,
}

pub(crate) fn write(runs: &[Run], out: Out) -> Result<()> {
    let mut writer = file::begin(out, SCHEMA, &["time_ns"]).map_err(unwrapped)?;
    for run in runs {
        run.require_samples("export parquet-samples")?;
        let mut rows = Vec::new();
        for rank in run.ranks() {
            let Some(sampled) = Sampled::of(run, rank)? else {
                continue;
            };
            let frames = rank.frames()?.list;
            for thread in sampled.threads() {
                sampled.walk(thread, |sample| {
                    if rows.len() == ROWS_PER_GROUP {
                        write_group(&mut writer, run, &rows).map_err(unwrapped)?;
                        rows.clear();
                    }
                    rows.push(SampleRow {
                        rank,
                        thread,
                        period_ns: sampled.period_ns,
                        step: step_at(&frames, sample.time),
                        sample,
                    });
                    Ok(())
                })?;
            }
        }
        if !rows.is_empty() {
            write_group(&mut writer, run, &rows).map_err(unwrapped)?;
        }
    }
    Ok(file::end(writer, runs).map_err(unwrapped)?)
}

fn step_at(frames: &[Frame], time: i64) -> Option<i64> {
    let frame = frames.get(frames.partition_point(|frame| frame.end <= time))?;
    (frame.start <= time).then_some(frame.step)
}

/// The columns are in the order of [`SCHEMA`].
fn write_group(
    writer: &mut SerializedFileWriter<Out>,
    run: &Run,
    rows: &[SampleRow],
) -> Result<(), ParquetError> {
    let (names, origin) = (run.names(), run.span().start);
    let text = |text: &str| Some(ByteArray::from(text));
    let innermost = |row: &SampleRow| Some(names.function(*row.sample.functions.last()?));
    let mut group = Group {
        writer: writer.next_row_group()?,
        rows,
    };
    group.column::<ByteArrayType>(|_| text(run.label()))?;
    group.column::<Int32Type>(|row| Some(row.rank.id as i32))?;
    group.column::<Int32Type>(|row| Some(row.thread.0 as i32))?;
    group.column::<ByteArrayType>(|row| text(&row.rank.thread_label(row.thread)))?;
    group.column::<Int64Type>(|row| Some(row.sample.time.saturating_sub(origin)))?;
    group.column::<Int64Type>(|row| Some(row.period_ns))?;
    group.column::<Int64Type>(|row| row.step)?;
    group.column::<ByteArrayType>(|row| text(&run.title_of(row.sample.region?)))?;
    group.column::<ByteArrayType>(|row| text(&innermost(row)?.name))?;
    group.column::<ByteArrayType>(|row| text(&innermost(row)?.library))?;
    group.column::<ByteArrayType>(|row| text(names.file(row.sample.line?.file)))?;
    group.column::<Int32Type>(|row| row.sample.line?.line.try_into().ok())?;
    group.column::<ByteArrayType>(|row| {
        let functions = row.sample.functions.iter();
        text(&Vec::from_iter(functions.map(|&it| names.function(it).name.as_str())).join(";"))
    })?;
    group.close()
}
