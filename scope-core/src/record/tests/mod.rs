//! The recorder on a clock that the tests move, with no process-wide session.

#[cfg(not(scope_loom))]
mod calls;
#[cfg(scope_loom)]
mod loom;
#[cfg(not(scope_loom))]
mod side;
#[cfg(not(scope_loom))]
mod steps;
#[cfg(not(scope_loom))]
mod time;

use std::sync::Arc;

use scope_trace::log::{Event, Log, Shelf, Snapshot, event};
use scope_trace::side::Record;
use scope_trace::{Call, RegionInfo, ThreadInfo};

use super::writer::Writer;
use super::{Recording, Storage};
use crate::clock::Clock;
use crate::log::Cursor;

const REGIONS: u32 = 4;

fn recording(storage: Storage) -> Arc<Recording> {
    let recording = Recording::new(1, Clock::fake());
    recording.set_storage(storage);
    Arc::new(recording)
}

fn in_memory() -> Arc<Recording> {
    recording(Storage::Memory { limit: usize::MAX })
}

#[cfg(not(scope_loom))]
fn journaled(directory: &std::path::Path, is_mapped: bool) -> Storage {
    let can_map = if is_mapped {
        scope_trace::os::can_map_safely
    } else {
        |_: &_| false
    };
    Storage::Journal(Arc::new(
        crate::journal::Spool::create_with(&directory.join("run"), 1, can_map).unwrap(),
    ))
}

fn regions() -> Vec<RegionInfo> {
    let region = |id| RegionInfo::new(format!("(region {id})"), []);
    (0..REGIONS).map(region).collect()
}

fn snapshot(recording: &Recording) -> Snapshot {
    Snapshot::take(&recording.book, 0, None, regions).unwrap()
}

/// The completed calls of the first thread, in start order.
fn calls_of(snapshot: &Snapshot) -> Vec<Call> {
    let mut calls: Vec<Call> = Vec::new();
    let Some(events) = snapshot.events().next() else {
        return calls;
    };
    let replayed = events.completed(|event| match event {
        Event::Leaf(call) => calls.push(call),
        Event::Enter { region, time } => calls.push(Call {
            region,
            start: time,
            end: -1,
        }),
        Event::Exit { region, time } => {
            let open = calls
                .iter_mut()
                .rfind(|call| call.region == region && call.end < 0);
            open.into_iter().for_each(|call| call.end = time);
        }
        _ => {}
    });
    replayed.unwrap();
    calls
}

/// What `thread` keeps in a thread-local, as a plain value.
struct Recorder {
    cursor: Cursor,
    writer: Writer,
}

impl Recorder {
    fn new(recording: &Arc<Recording>) -> Self {
        let log = Log::new(ThreadInfo::default(), Shelf::default());
        let (cursor, index) = (Cursor::new(), recording.book.add_log(log).unwrap());
        Self {
            writer: Writer::new(Arc::clone(recording), index, &cursor),
            cursor,
        }
    }

    fn enter(&mut self, region: u32) -> bool {
        self.cursor
            .stamp_at(self.cursor.clock().tick(), event::enter(region))
            .is_ok()
            || self.writer.enter(&self.cursor, region)
    }

    fn exit(&mut self, region: u32) {
        if let Err(tick) = self
            .cursor
            .stamp_at(self.cursor.clock().tick(), event::exit(region))
        {
            self.writer.exit(&self.cursor, region, tick);
        }
    }

    fn record(&mut self, record: Record<'_>) {
        event::side(record, |words| {
            if !self.cursor.append(words) {
                self.writer.append(&self.cursor, words);
            }
        });
    }

    fn call(&mut self, region: u32) {
        if self.enter(region) {
            self.exit(region);
        }
    }
}
