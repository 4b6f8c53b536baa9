//! The Trace Event Format, which Perfetto reads: a process for each rank, a slice for each call
//! and an arrow for each MPI message. A thread's samples are slices on a track of their own.

use std::{fmt, io};

use scope_trace::ids::{RankId, ThreadId};
use scope_trace::tree::Open;
use serde_json::{Value, json};

use super::format::Out;
use super::sampled::Sampled;
use super::stream::{self, Array, Sink, quoted};
use super::titles::{rank_title, title};
use crate::analysis::mpi::{self, Endpoint, Transfer};
use crate::error::Result;
use crate::run::{Rank, Run};

pub(super) fn write(runs: &[Run], out: Out) -> Result<()> {
    out.write_all(br#"{"traceEvents":"#)?;
    let mut events = Array::begin(out)?;
    let (mut earlier_ranks, mut arrows) = (0, 0);
    for run in runs {
        let pid = |RankId(id)| match runs {
            [_] => id as usize,
            _ => earlier_ranks + run.ranks().partition_point(|rank| rank.id < id),
        };
        let _progress = run.progress("exporting");
        let (regions, origin) = (region_fields(run), run.span().start);
        for rank in run.ranks() {
            let (pid, name) = (pid(rank.id()), rank_title(runs, run, rank));
            events.push(&metadata("process_name", pid, 0, json!({"name": name})))?;
            events.push(&metadata(
                "process_sort_index",
                pid,
                0,
                json!({"sort_index": pid}),
            ))?;
            write_rank(&mut events, run, rank, pid, &regions, origin)?;
        }
        mpi::transfers(run, |message| {
            let pids = [message.send.rank, message.receive.rank].map(pid);
            arrows += 1;
            Ok(write_arrow(&mut events, arrows, message, pids, origin)?)
        })?;
        earlier_ranks += run.ranks().len();
    }
    events.end()?;
    let warnings = Vec::from_iter(runs.iter().flat_map(Run::warnings));
    let about = json!({"run": title(runs), "warnings": warnings});
    Ok(writeln!(
        out,
        r#","displayTimeUnit":"ns","otherData":{about}}}"#
    )?)
}

/// For each region, the fields that all its events share.
fn region_fields(run: &Run) -> Vec<String> {
    let fields = |region| {
        let name = format!(r#""cat":"region","name":{}"#, quoted(&run.title_of(region)));
        match run.location_of(region) {
            Some(at) => format!(r#"{name},"args":{}"#, json!({"source": format!("{at:#}")})),
            None => name,
        }
    };
    run.region_ids().map(fields).collect()
}

fn metadata(name: &str, pid: usize, tid: usize, args: Value) -> Value {
    json!({"ph": "M", "name": name, "pid": pid, "tid": tid, "args": args})
}

/// Viewers take thread 0 for the system's idle task.
fn tid(thread: ThreadId) -> usize {
    thread.index() + 1
}

fn write_rank(
    events: &mut Array,
    run: &Run,
    rank: &Rank,
    pid: usize,
    regions: &[String],
    origin: i64,
) -> Result<()> {
    let mut spare_tid = tid(ThreadId::at(rank.threads.len()));
    for thread in rank.thread_ids() {
        let lanes = vec![Lane::new(pid, tid(thread))];
        let mut slices = Slices {
            events,
            regions,
            origin,
            pid,
            lanes,
            spare_tid,
        };
        stream::walk(run, rank, thread, &mut slices)?;
        spare_tid = slices.spare_tid;
        for (index, lane) in slices.lanes.into_iter().enumerate() {
            let name = match index {
                0 => rank.thread_label(thread),
                _ => format!("{}, overlapping calls {index}", rank.thread_label(thread)),
            };
            events.push(&metadata(
                "thread_name",
                pid,
                lane.tid,
                json!({"name": name}),
            ))?;
        }
    }
    write_samples(events, run, rank, pid, spare_tid, origin)
}

fn write_samples(
    events: &mut Array,
    run: &Run,
    rank: &Rank,
    pid: usize,
    first_tid: usize,
    origin: i64,
) -> Result<()> {
    let Some(sampled) = Sampled::of(run, rank)? else {
        return Ok(());
    };
    for (tid, thread) in (first_tid..).zip(sampled.threads()) {
        let name = format!("{}, estimated from samples", rank.thread_label(thread));
        events.push(&metadata("thread_name", pid, tid, json!({"name": name})))?;
        sampled.stays(thread, |function, start, end| {
            let start = start.max(origin);
            let (ts, dur) = (Micros::between(origin, start), Micros::between(start, end));
            let name = quoted(&run.names().function(function).name);
            write!(
                events.item()?,
                r#"{{"ph":"X","pid":{pid},"tid":{tid},"ts":{ts},"dur":{dur},"cat":"sample","name":{name}}}"#
            )
        })?;
    }
    Ok(())
}

/// Perfetto draws an arrow from the earlier of two slices to the later, which would be backwards
/// whenever the receiver was already waiting. So the arrow ends at a mark inside the receiving call.
fn write_arrow(
    events: &mut Array,
    id: u64,
    message: &Transfer,
    [from, to]: [usize; 2],
    origin: i64,
) -> io::Result<()> {
    let Transfer {
        send,
        receive,
        tag,
        bytes,
    } = message;
    let place = |pid, end: &Endpoint, time| {
        let (tid, ts) = (tid(end.thread), Micros::between(origin, time));
        format!(r#""cat":"mpi","pid":{pid},"tid":{tid},"ts":{ts}"#)
    };
    let tail = place(from, send, send.start);
    let head = place(
        to,
        receive,
        receive.end.saturating_sub(1).max(receive.start),
    );
    let flow = format!(r#""name":"message","id":{id},"bp":"e""#);
    let mark = format!(
        r#""name":"from rank {}","args":{{"tag":{tag},"bytes":{bytes}}}"#,
        send.rank
    );
    write!(events.item()?, r#"{{"ph":"s",{tail},{flow}}}"#)?;
    write!(events.item()?, r#"{{"ph":"i","s":"t",{head},{mark}}}"#)?;
    write!(events.item()?, r#"{{"ph":"f",{head},{flow}}}"#)
}

/// The calls of one thread. Slices on a track must nest, so a call that crosses another goes to
/// a further track, where it keeps its whole duration.
struct Slices<'a, 'b> {
    events: &'a mut Array<'b>,
    regions: &'a [String],
    origin: i64,
    pid: usize,
    lanes: Vec<Lane>,
    spare_tid: usize,
}

struct Lane {
    tid: usize,
    /// How each of its events begins.
    opening: String,
    /// The ends of its open slices, outermost first.
    ends: Vec<i64>,
}

impl Lane {
    fn new(pid: usize, tid: usize) -> Self {
        let opening = format!(r#"{{"ph":"X","pid":{pid},"tid":{tid}"#);
        Self {
            tid,
            opening,
            ends: Vec::new(),
        }
    }

    /// Moves on to the start of `call`, and tells whether it nests here.
    fn has_room_for(&mut self, call: &Open) -> bool {
        while self.ends.pop_if(|end| *end <= call.start).is_some() {}
        self.ends.last().is_none_or(|&end| call.end <= end)
    }
}

impl Sink for Slices<'_, '_> {
    fn opened(&mut self, call: &Open, _: &[Open]) -> io::Result<()> {
        let fields = &self.regions[call.region.index()];
        let found = self
            .lanes
            .iter_mut()
            .position(|lane| lane.has_room_for(call));
        let index = found.unwrap_or_else(|| {
            self.lanes.push(Lane::new(self.pid, self.spare_tid));
            self.spare_tid += 1;
            self.lanes.len() - 1
        });
        let Lane { opening, ends, .. } = &mut self.lanes[index];
        ends.push(call.end);
        let (ts, dur) = (
            Micros::between(self.origin, call.start),
            Micros::between(call.start, call.end),
        );
        write!(
            self.events.item()?,
            r#"{opening},"ts":{ts},"dur":{dur},{fields}}}"#
        )
    }
}

/// Nanoseconds that print as microseconds, without the rounding of a float.
struct Micros(u64);

impl Micros {
    fn between(from: i64, to: i64) -> Self {
        Self(to.max(from).abs_diff(from))
    }
}

impl fmt::Display for Micros {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{:03}", self.0 / 1000, self.0 % 1000)
    }
}
