//! What a recording knows besides its calls: its frames, and facts about the run.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::accounts::Accounts;
use super::note::{Note, Notebook};
use super::stack_table::StackTable;
use crate::model::{
    CodeAddress, CodeRegion, Frame, FrameValue, Frames, Module, SampleSource, StackFrame, Usage,
    ValueKind,
};
use crate::os::{can_allocate, interrupted_allocator, push_whole, reserve_one, shielded};
use crate::side::ThreadTimes;
use crate::spx::{ClockOffset, WallAnchor};

/// The end of a frame that has not ended.
const OPEN: i64 = i64::MAX;

/// Each change is also noted in the journal, if there is one; `replay` repeats it.
///
/// Frames and their values are added while signals are free. A handler may exit and save at any
/// instruction, so each such change is one store, or is shielded.
#[derive(Debug, Default)]
pub struct Ledger {
    pub(crate) metadata: BTreeMap<String, String>,
    pub(crate) wall_anchor: Option<WallAnchor>,
    pub(super) clock_offsets: Vec<ClockOffset>,
    pub(crate) stacks: StackTable,
    pub(super) accounts: Accounts,
    /// The last one may be open.
    frames: Frames,
    name_ids: FxHashMap<String, u32>,
    /// How many frames have begun, and so the ticket of the last.
    begun: u64,
    journal: Option<Arc<dyn Notebook>>,
}

impl Ledger {
    /// Sets a fact about the run.
    pub fn set_metadata(&mut self, key: &str, value: &str) {
        self.note(|| Note::Metadata {
            key: key.into(),
            value: value.into(),
        });
        self.metadata.insert(key.into(), value.into());
    }

    /// Says when the session started.
    pub fn set_wall_anchor(&mut self, anchor: WallAnchor) {
        self.note(|| Note::WallAnchor { anchor });
        self.wall_anchor = Some(anchor);
    }

    /// The present on the recording's clock, for another process. The calendar is the one clock
    /// that every host shares with it.
    pub(crate) fn present(&self) -> Option<i64> {
        let calendar = std::time::UNIX_EPOCH.elapsed().ok()?.as_nanos() as i64;
        let anchor = self.wall_anchor?;
        Some(
            calendar
                .saturating_sub(anchor.unix_ns)
                .saturating_add(anchor.monotonic_ns),
        )
    }

    /// Adds a measurement of the clock against rank 0's.
    pub fn add_clock_offset(&mut self, offset: ClockOffset) {
        self.note(|| Note::ClockOffset { offset });
        self.clock_offsets.push(offset);
    }

    /// Sets what the process has had of its machine so far.
    pub fn set_usage(&mut self, usage: Usage) {
        self.change_accounts(Note::Usage { usage });
    }

    /// Sets where a thread's time has gone so far, in a process that is not sampled.
    pub fn set_thread_times(&mut self, times: ThreadTimes) {
        self.change_accounts(Note::ThreadTimes { times });
    }

    fn change_accounts(&mut self, note: Note) {
        self.accounts.apply(&note);
        self.note(|| note);
    }

    /// Says that the threads are sampled from now on.
    pub fn begin_sampling(&mut self, source: SampleSource, period_ns: i64) {
        self.change_stacks(Note::SamplingBegan { source, period_ns });
    }

    /// Returns the module's index, if there is room for it.
    pub fn add_module(&mut self, module: &Module) -> Option<u32> {
        let known = self.stacks.modules();
        if let Some(index) = known.iter().position(|it| it == module) {
            return Some(index as u32);
        }
        let (index, module) = (known.len() as u32, module.clone());
        self.change_stacks(Note::Module { module }).then_some(index)
    }

    /// Says which code a region stands for, if there is room.
    pub fn add_code_region(&mut self, region: CodeRegion) -> bool {
        self.change_stacks(Note::CodeRegion { region })
    }

    /// Says that side data holds this address, if there is room.
    pub fn add_code_address(&mut self, at: CodeAddress) -> bool {
        self.change_stacks(Note::CodeAddress { at })
    }

    /// Says that a region's calls are no longer recorded, if there is room.
    pub fn throttle(&mut self, region: u32) -> bool {
        self.change_stacks(Note::Throttled { region })
    }

    /// Adds to the tree of stacks, if there is room.
    pub fn add_stack_frames(&mut self, frames: &[StackFrame]) -> bool {
        can_allocate(4 * size_of_val(frames))
            && self.change_stacks(Note::StackFrames {
                frames: frames.into(),
            })
    }

    /// Sets the number of lost samples, and the CPU time of the whole process.
    pub fn set_sample_counts(&mut self, lost: u64, process_cpu_ns: i64) {
        self.change_stacks(Note::SampleCounts {
            lost,
            process_cpu_ns,
        });
    }

    fn change_stacks(&mut self, note: Note) -> bool {
        let is_made = self.stacks.apply(&note);
        if is_made {
            self.note(|| note);
        }
        is_made
    }

    /// Begins a frame, ending the open one. Returns its ticket, or nothing if there is no room.
    pub fn begin_frame(&mut self, step: i64, time: i64) -> Option<u64> {
        self.end_frame(time);
        let list = &mut self.frames.list;
        (reserve_one(list) && list.len() < u32::MAX as usize).then_some(())?;
        let start = list.last().map_or(time, |previous| previous.end.max(time));
        push_whole(
            list,
            Frame {
                step,
                start,
                end: OPEN,
            },
        );
        self.note(|| Note::FrameBegan { step, time });
        self.begun += 1;
        Some(self.begun)
    }

    /// The ticket and the start of the open frame.
    #[inline]
    pub fn open_frame(&self) -> Option<(u64, i64)> {
        self.frames
            .list
            .last()
            .filter(|last| last.end == OPEN)
            .map(|last| (self.begun, last.start))
    }

    /// Attaches a value to the open frame, if there is one and room for it.
    pub fn add_value(&mut self, kind: ValueKind, name: &str, value: f64) -> bool {
        if self.open_frame().is_none() || !reserve_one(&mut self.frames.values) {
            return false;
        }
        let Some(id) = self.name_id(name) else {
            return false;
        };
        self.note(|| Note::FrameValue {
            kind,
            name: name.into(),
            value,
        });
        let (frame, name) = (self.frames.list.len() as u32 - 1, id);
        push_whole(
            &mut self.frames.values,
            FrameValue {
                frame,
                name,
                kind,
                value,
            },
        );
        true
    }

    fn name_id(&mut self, name: &str) -> Option<u32> {
        self.name_ids.get(name).copied().or_else(|| {
            shielded(|| {
                (!interrupted_allocator()).then_some(())?;
                self.frames.names.try_reserve(1).ok()?;
                self.name_ids.try_reserve(1).ok()?;
                can_allocate(2 * name.len() + (16 << 10)).then_some(())?;
                let id = self.frames.names.len() as u32;
                self.frames.names.push(name.into());
                self.name_ids.insert(name.into(), id);
                Some(id)
            })
        })
    }

    /// Ends the open frame, if there is one.
    #[inline]
    pub fn end_frame(&mut self, time: i64) {
        if let Some(open) = self.frames.list.last_mut().filter(|last| last.end == OPEN) {
            open.end = time.max(open.start);
            self.note(|| Note::FrameEnded { time });
        }
    }

    /// Every frame. An open one lasts for ever.
    pub(super) fn spans(&self) -> &[Frame] {
        &self.frames.list
    }

    /// How many frames have ended, and how many values those have.
    pub(crate) fn ended(&self) -> (usize, usize) {
        let frames = self.frames.list.len() - usize::from(self.open_frame().is_some());
        (
            frames,
            self.frames
                .values
                .partition_point(|value| (value.frame as usize) < frames),
        )
    }

    /// A copy of the frames that have ended, numbered from `first` on, if there is memory for it.
    pub(super) fn ended_frames(&self, first: usize) -> Option<Frames> {
        fn copy<T: Copy>(items: &[T]) -> Option<Vec<T>> {
            let mut copy = Vec::new();
            copy.try_reserve_exact(items.len()).ok()?;
            copy.extend_from_slice(items);
            Some(copy)
        }
        let (
            Frames {
                list,
                names,
                values,
            },
            ended,
        ) = (&self.frames, self.ended());
        let earlier = values.partition_point(|value| (value.frame as usize) < first);
        let (list, mut values) = (
            copy(list.get(first..ended.0)?)?,
            copy(&values[earlier..ended.1])?,
        );
        values.iter_mut().for_each(|it| it.frame -= first as u32);
        Some(Frames {
            list,
            names: names.clone(),
            values,
        })
    }

    pub(super) fn discard_ended_frames(&mut self) {
        let (frames, values) = self.ended();
        self.frames.list.drain(..frames);
        self.frames.values.drain(..values);
        self.frames
            .values
            .iter_mut()
            .for_each(|value| value.frame = 0);
    }

    /// Notes all that is here in `journal`, and from now on each change.
    pub fn follow(&mut self, journal: Arc<dyn Notebook>) {
        let Frames {
            list,
            names,
            values,
        } = &self.frames;
        let mut values = values.iter().peekable();
        for (index, frame) in (0..).zip(list) {
            journal.note(&Note::FrameBegan {
                step: frame.step,
                time: frame.start,
            });
            while let Some(&FrameValue {
                name, kind, value, ..
            }) = values.next_if(|v| v.frame == index)
            {
                journal.note(&Note::FrameValue {
                    kind,
                    name: names[name as usize].clone(),
                    value,
                });
            }
            if frame.end != OPEN {
                journal.note(&Note::FrameEnded { time: frame.end });
            }
        }
        for (key, value) in self.metadata.clone() {
            journal.note(&Note::Metadata { key, value });
        }
        self.wall_anchor
            .iter()
            .for_each(|&anchor| journal.note(&Note::WallAnchor { anchor }));
        self.clock_offsets
            .iter()
            .for_each(|&offset| journal.note(&Note::ClockOffset { offset }));
        self.stacks.notes().for_each(|note| journal.note(&note));
        self.accounts.notes().for_each(|note| journal.note(&note));
        self.journal = Some(journal);
    }

    /// Repeats a change that was noted. Notes about other things are passed over.
    pub(crate) fn replay(&mut self, note: &Note) {
        self.accounts.apply(note);
        match *note {
            Note::Metadata { ref key, ref value } => self.set_metadata(key, value),
            Note::WallAnchor { anchor } => self.set_wall_anchor(anchor),
            Note::ClockOffset { offset } => self.add_clock_offset(offset),
            Note::FrameBegan { step, time } => _ = self.begin_frame(step, time),
            Note::FrameValue {
                kind,
                ref name,
                value,
            } => _ = self.add_value(kind, name, value),
            Note::FrameEnded { time } => self.end_frame(time),
            Note::Reset { .. } => self.discard_ended_frames(),
            _ => _ = self.stacks.apply(note),
        }
    }

    #[inline]
    pub(super) fn note(&self, note: impl FnOnce() -> Note) {
        if let Some(journal) = &self.journal {
            shielded(|| (!interrupted_allocator()).then(|| journal.note(&note())));
        }
    }
}
