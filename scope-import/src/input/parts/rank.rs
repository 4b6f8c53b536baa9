//! One process of a run, and its threads.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Mutex;

use scope_trace::ids::{NodeId, RankId, RegionId, ThreadId};
use scope_trace::side::{Counts, OpenCall, Totals};
use scope_trace::tree::Node;
use scope_trace::{Call, ClockOffset, Ended, Frames, Usage, WallAnchor};

use super::clip::Clip;
use super::clock::Clock;
use super::companion::Companion;
use super::slice::{Slice, Source, Sources};
use crate::error::Result;

/// How many ranks are worked on at a time, which bounds both memory and open files.
pub(crate) const RANKS_AT_ONCE: usize = 64;

/// One process of a run.
#[derive(Debug, Default)]
pub struct Rank {
    /// Its MPI rank, or 0.
    pub id: u32,
    /// The threads that recorded something. Each Python task counts as one.
    pub threads: Vec<Thread>,
    /// How many calls were made but could not be recorded.
    pub dropped: u64,
    /// Such as `host`, `command`, `directory` and `pid`.
    pub metadata: BTreeMap<String, String>,
    /// How its recording ended, if its files say.
    pub(crate) ended: Option<Ended>,
    /// What its side data adds up to.
    pub(crate) totals: Totals,
    /// What it had of its machine, if its files say.
    pub(crate) usage: Option<Usage>,
    /// As measured. They are already applied to every time that the rank hands out.
    pub(crate) clock_offsets: Vec<ClockOffset>,
    pub(crate) wall_anchor: Option<WallAnchor>,
    pub(crate) frame_count: usize,
    /// Whether it comes from a profile that has totals by region, but no call paths or times.
    pub(crate) is_flat: bool,
    pub(crate) clock: Clock,
    /// Its part of the window, if the run was narrowed to one.
    pub(crate) clip: Option<Clip>,
    pub(crate) sources: Vec<Source>,
    pub(crate) companion: Option<Companion>,
    /// That of the driver's profile, if the rank was merged with one.
    pub(crate) driver: Option<Companion>,
    /// The pairs of regions that were seen to overlap without nesting.
    pub(crate) crossings: Mutex<BTreeSet<(RegionId, RegionId)>>,
}

/// A thread, within which calls nest.
#[derive(Clone, Debug, Default)]
pub struct Thread {
    /// The name that the program gave it, or empty.
    pub name: String,
    /// The operating system's id for it, or 0.
    pub native_id: u64,
    /// Whether the process began with it.
    pub is_main: bool,
    /// From the start of its first call to the end of its last, or `0..0` if it has none.
    pub span: Range<i64>,
    /// Its index in an HDF5 profile's thread table, if the input tells threads apart.
    pub(crate) id: Option<u32>,
    /// Its index in an HDF5 profile's task table, if it is a Python task.
    pub(crate) task: Option<u32>,
    pub(crate) slices: Vec<Slice>,
    /// The call tree that stands in for the calls in a summary.
    pub(crate) summary: Option<Vec<Node>>,
    /// What the counters counted in the nodes of that tree.
    pub(crate) summary_counts: Vec<(NodeId, Counts)>,
    pub(crate) sampled: Sampled,
    /// Its calls that had not ended, in start order.
    pub(crate) open: Vec<Unended>,
}

/// A call that had not ended.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Unended {
    pub call: OpenCall,
    /// The region that it is shown as, unless it is leaked. See `run/open_calls.rs`.
    pub stand_in: Option<RegionId>,
    /// Its start and end before any window cut it.
    pub whole: (i64, i64),
}

impl Unended {
    /// As a call of its stand-in.
    pub(crate) fn as_call(&self) -> Option<Call> {
        Some(Call {
            region: self.stand_in?.0,
            start: self.call.start,
            end: self.call.end(),
        })
    }
}

/// What sampling saw of a thread. All is 0 if it was not sampled.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sampled {
    /// How many samples it has.
    pub count: u64,
    /// From when to when it was watched.
    pub life: Range<i64>,
    /// How much of that the kernel accounts for,
    pub wall_ns: i64,
    /// the part of that on a CPU,
    pub cpu_ns: i64,
    /// and the part of that in the kernel.
    pub kernel_ns: i64,
    /// For how long it waited for a CPU,
    pub queued_ns: i64,
    /// and how often it was taken off one.
    pub preemptions: u64,
}

impl Thread {
    /// How many calls it made.
    pub fn call_count(&self) -> u64 {
        let folded = self.summary.iter().flatten().map(|node| node.stats.calls);
        let single = self.slices.iter().map(Slice::kept);
        folded.chain(single).fold(0, u64::saturating_add)
    }

    /// The calls that it is in, outermost first, as calls of their stand-ins.
    pub(crate) fn enclosing_calls(&self) -> impl Iterator<Item = Call> {
        self.open.iter().filter_map(Unended::as_call)
    }

    /// How many calls it made or is in.
    pub(crate) fn walked_calls(&self) -> u64 {
        self.call_count()
            .saturating_add(self.enclosing_calls().count() as u64)
    }

    /// From its first event to its last, be they calls or samples.
    pub(crate) fn life(&self) -> Range<i64> {
        hull([self.span.clone(), self.sampled.life.clone()])
    }

    /// Whether sampling saw it, even if only asleep.
    pub(crate) fn is_sampled(&self) -> bool {
        self.sampled.count > 0 || self.sampled.wall_ns > 0
    }
}

impl Rank {
    /// The field is a plain number for the library's users.
    pub(crate) fn id(&self) -> RankId {
        RankId(self.id)
    }

    pub(crate) fn thread(&self, thread: ThreadId) -> &Thread {
        &self.threads[thread.index()]
    }

    pub(crate) fn thread_ids(&self) -> impl DoubleEndedIterator<Item = ThreadId> + use<> {
        (0..self.threads.len()).map(ThreadId::at)
    }

    /// From the start of its first call to the end of its last, or `0..0` if it has none. If it was
    /// sampled, this takes in all of that time too.
    pub fn span(&self) -> Range<i64> {
        hull(self.threads.iter().map(Thread::life))
    }

    /// How many calls it made.
    pub fn call_count(&self) -> u64 {
        self.threads
            .iter()
            .map(Thread::call_count)
            .fold(0, u64::saturating_add)
    }

    /// Whether it has only totals, and no single calls to stream.
    pub fn is_summary(&self) -> bool {
        self.threads.iter().any(|thread| thread.summary.is_some())
    }

    /// The index of the thread that the process began with, or else of the one that spans the most.
    pub(crate) fn main_thread(&self) -> Option<ThreadId> {
        let threads = self.threads.iter().enumerate().rev();
        let claim = |thread: &Thread| {
            let length = thread.span.end.saturating_sub(thread.span.start);
            (thread.walked_calls() > 0, thread.is_main, length)
        };
        threads
            .max_by_key(|(_, thread)| claim(thread))
            .map(|(index, _)| ThreadId::at(index))
    }

    /// What to call a thread: its name, or else `main` or `thread 3`.
    pub(crate) fn thread_label(&self, thread: ThreadId) -> String {
        match self.thread(thread) {
            Thread { name, .. } if !name.is_empty() => name.clone(),
            Thread { is_main: true, .. } => "main".to_owned(),
            _ => format!("thread {thread}"),
        }
    }

    /// Opens its files for one pass.
    pub(crate) fn open_sources(&self) -> Result<Sources<'_>> {
        Sources::open(&self.sources, &self.clock)
    }

    /// Reads its frames.
    pub(crate) fn frames(&self) -> Result<Frames> {
        let Some(companion) = self.companion.as_ref().filter(|_| self.frame_count > 0) else {
            return Ok(Frames::default());
        };
        let mut frames = companion.extras()?.frames;
        for frame in &mut frames.list {
            (frame.start, frame.end) = (self.clock.align(frame.start), self.clock.align(frame.end));
        }
        Ok(self.clipped(frames))
    }

    /// Those of `frames` that are in the window.
    pub(crate) fn clipped(&self, frames: Frames) -> Frames {
        match &self.clip {
            Some(clip) => clip.frames(frames),
            None => frames,
        }
    }
}

/// The smallest range around all of `spans` but those that are `0..0`, which stands for none.
pub(crate) fn hull(spans: impl IntoIterator<Item = Range<i64>>) -> Range<i64> {
    let spans = spans.into_iter().filter(|span| *span != (0..0));
    spans
        .reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
        .unwrap_or(0..0)
}
