//! The changes to a recording that are not in a thread's log.

use std::fmt;

use super::shelf::Position;
use crate::model::{
    CodeAddress, CodeRegion, Ended, Module, RegionInfo, SampleSource, StackFrame, ThreadInfo,
    Usage, ValueKind,
};
use crate::side::ThreadTimes;
use crate::spx::{ClockOffset, WallAnchor};
use crate::wire::wire_enum;

/// Keeps notes, so that a recording can be rebuilt from them: a journal.
pub trait Notebook: fmt::Debug + Send + Sync {
    /// Keeps one more.
    fn note(&self, note: &Note);
}

/// A change to a recording.
#[derive(Clone, Debug, PartialEq)]
#[expect(
    missing_docs,
    reason = "each is named for the change that it stands for"
)]
pub enum Note {
    Began {
        recording_id: u64,
        is_mapped: bool,
    },
    /// The last part of the prefix, and the rank.
    Output {
        name: String,
        rank: u32,
    },
    Region {
        id: u32,
        info: RegionInfo,
    },
    /// The log at `index` goes on at `offset` in the file `thread<file>`.
    Thread {
        index: u32,
        info: ThreadInfo,
        file: u32,
        offset: u64,
    },
    /// Each log had a file of its own.
    Version1Thread {
        index: u32,
        info: ThreadInfo,
    },
    Metadata {
        key: String,
        value: String,
    },
    WallAnchor {
        anchor: WallAnchor,
    },
    ClockOffset {
        offset: ClockOffset,
    },
    FrameBegan {
        step: i64,
        time: i64,
    },
    FrameValue {
        kind: ValueKind,
        name: String,
        value: f64,
    },
    FrameEnded {
        time: i64,
    },
    Module {
        module: Module,
    },
    CodeRegion {
        region: CodeRegion,
    },
    CodeAddress {
        at: CodeAddress,
    },
    Throttled {
        region: u32,
    },
    SamplingBegan {
        source: SampleSource,
        period_ns: i64,
    },
    /// They follow those of the notes before.
    StackFrames {
        frames: Vec<StackFrame>,
    },
    SampleCounts {
        lost: u64,
        process_cpu_ns: i64,
    },
    Usage {
        usage: Usage,
    },
    /// They replace any that have the same thread and start.
    ThreadTimes {
        times: ThreadTimes,
    },
    /// How far each log had come, by index. Those that have not grown since the last are left out.
    Reset {
        positions: Vec<(u32, Position)>,
    },
    /// It listed every log.
    Version1Reset {
        positions: Vec<Position>,
    },
    /// The process is leaving its journal behind. Without this note, it was killed.
    Ended {
        how: Ended,
        time: i64,
    },
}
wire_enum!(Note:
    Began { recording_id, is_mapped } = 0,
    Output { name, rank } = 1,
    Region { id, info } = 2,
    Version1Thread { index, info } = 3,
    Thread { index, info, file, offset } = 25,
    Metadata { key, value } = 4,
    WallAnchor { anchor } = 5,
    ClockOffset { offset } = 6,
    FrameBegan { step, time } = 7,
    FrameValue { kind, name, value } = 8,
    FrameEnded { time } = 9,
    Version1Reset { positions } = 10,
    Reset { positions } = 24,
    Ended { how, time } = 20,
    Usage { usage } = 50,
    ThreadTimes { times } = 51,
    Module { module } = 11,
    CodeRegion { region } = 21,
    CodeAddress { at } = 22,
    Throttled { region } = 23,
    SamplingBegan { source, period_ns } = 12,
    StackFrames { frames } = 13,
    SampleCounts { lost, process_cpu_ns } = 14,
);

impl Note {
    /// The same change, as this build would note it.
    pub(crate) fn upgraded(self) -> Self {
        match self {
            Self::Version1Thread { index, info } => Self::Thread {
                index,
                info,
                file: index,
                offset: 0,
            },
            Self::Version1Reset { positions } => Self::Reset {
                positions: (0..).zip(positions).collect(),
            },
            note => note,
        }
    }
}
