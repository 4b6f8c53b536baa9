//! The recorder on a clock that the tests move, with no process-wide session.

#[cfg(not(scope_loom))]
mod calls;
#[cfg(scope_loom)]
mod loom;
#[cfg(not(scope_loom))]
mod time;

use std::sync::Arc;

use super::cursor::Cursor;
use super::event::{self, Event};
use super::writer::Writer;
use super::{Recording, Snapshot, Storage};
use crate::clock::Clock;
use crate::trace::{Call, RegionInfo, ThreadInfo};

const REGIONS: u32 = 4;

fn recording(storage: Storage) -> Arc<Recording> {
    let recording = Recording::new(1, Clock::fake());
    recording.set_storage(storage);
    Arc::new(recording)
}

fn in_memory() -> Arc<Recording> {
    recording(Storage::Memory { limit: usize::MAX })
}

fn snapshot(recording: &Recording) -> Snapshot {
    let region = |id| RegionInfo {
        name: format!("(region {id})"),
        locations: Vec::new(),
    };
    Snapshot::take(recording, 0, || (0..REGIONS).map(region).collect()).unwrap()
}

/// The completed calls of the first thread, in start order.
fn calls_of(snapshot: &Snapshot) -> Vec<Call> {
    let mut calls: Vec<Call> = Vec::new();
    let Some(thread) = snapshot.threads.first() else {
        return calls;
    };
    let replayed = thread
        .events
        .as_ref()
        .unwrap()
        .completed(|event| match event {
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
        let (cursor, index) = (
            Cursor::new(),
            recording.add_log(ThreadInfo::default()).unwrap(),
        );
        Self {
            writer: Writer::new(Arc::clone(recording), index, &cursor),
            cursor,
        }
    }

    fn enter(&mut self, region: u32) -> bool {
        self.cursor.stamp(event::enter(region)).is_ok() || self.writer.enter(&self.cursor, region)
    }

    fn exit(&mut self, region: u32) {
        if let Err(tick) = self.cursor.stamp(event::exit(region)) {
            self.writer.exit(&self.cursor, region, tick);
        }
    }

    fn call(&mut self, region: u32) {
        if self.enter(region) {
            self.exit(region);
        }
    }
}
