//! Side data on its way from a thread to a trace.

use std::fs::{self, File};
use std::path::Path;

use scope_trace::journal::{self, Journal};
use scope_trace::side::{FutureEnd, Kind, Side};
use scope_trace::{Invocations, Message, MessageKind, Traffic, spx};

use super::*;

/// Kinds that no build knows.
const IN_CALL: Kind = Kind::new(4094);
const TIMED: Kind = Kind::new(4095).timed();

type Owned = (Kind, i64, u32, Vec<u64>);

fn owned(record: Record<'_>) -> Owned {
    (record.kind, record.time, record.head, record.words.to_vec())
}

/// Makes 600 calls, each with a record of every kind, and returns the records by kind.
fn run(recording: &Arc<Recording>) -> Vec<Owned> {
    let (mut recorder, mut made) = (Recorder::new(recording), Vec::new());
    for round in 0..600 {
        let time = recording.clock.advance(100, 100);
        assert!(recorder.enter(1));
        let mut record = |record: Record<'_>| {
            made.push(owned(record));
            recorder.record(record);
        };
        // The longest comes first, while the chunks are still small.
        let words = &vec![u64::MAX; Record::MAX_WORDS.saturating_sub(round)];
        record(Record {
            kind: IN_CALL,
            time,
            head: round as u32,
            words,
        });
        record(Record {
            kind: TIMED,
            time: -5,
            head: 0,
            words,
        });
        let (kind, order) = (MessageKind::Send, round as u64);
        Message {
            time,
            kind,
            peer: 3,
            tag: -1,
            communicator: 9,
            bytes: 10,
            order,
        }
        .encode(&mut record);
        FutureEnd {
            region: 2,
            time: time + 7,
            wall_ns: 4,
            cancelled: round < 5,
        }
        .encode(&mut record);
        recording.clock.advance(10, 10);
        recorder.exit(1);
    }
    recorder.writer.close(&recorder.cursor);
    made.sort_by_key(|record| record.0);
    made
}

/// The records in a trace, by kind. The totals are checked on the way.
fn saved_records(trace: &Path) -> Vec<Owned> {
    let file = File::open(trace.with_extension("spx")).unwrap();
    let spx::Contents { extras, blocks, .. } = spx::read(&file).unwrap();
    assert_eq!(
        extras.totals.traffic,
        [Traffic {
            peer: 3,
            count: 600,
            bytes: 6000
        }]
    );
    let futures = Invocations {
        region: 2,
        count: 600,
        cancelled: 5,
        wall_ns: 2400,
    };
    assert_eq!(extras.totals.invocations, [futures]);
    let mut records = Vec::new();
    for block in blocks {
        block
            .read(&file, |record| records.push(owned(record)))
            .unwrap();
    }
    records.sort_by_key(|record| record.0);
    records
}

#[test]
fn every_kind_reaches_the_trace_and_unknown_ones_cost_no_call() {
    let (directory, recording) = (tempfile::tempdir().unwrap(), in_memory());
    let (made, trace) = (run(&recording), directory.path().join("run.spt"));
    let mut snapshot = snapshot(&recording);
    snapshot.save(&trace).unwrap();
    assert_eq!(snapshot.calls(), 600);
    assert!(saved_records(&trace) == made);
}

#[test]
fn every_kind_is_recovered_from_a_journal() {
    for is_mapped in [true, false] {
        let directory = tempfile::tempdir().unwrap();
        let made = run(&recording(journaled(directory.path(), is_mapped)));
        let mut journal = Journal::open(&journal::find(directory.path())[0]).unwrap();
        assert!(!journal.is_damaged());
        assert!(saved_records(&journal.write(directory.path()).unwrap()) == made);
    }
}

#[test]
fn a_summary_keeps_the_totals_and_no_records() {
    let (directory, recording) = (tempfile::tempdir().unwrap(), recording(Storage::Summary));
    run(&recording);
    let trace = directory.path().join("run.spt");
    snapshot(&recording).save(&trace).unwrap();
    assert_eq!(saved_records(&trace), []);
}

#[test]
fn a_word_that_no_writer_writes_marks_its_journal_as_damaged() {
    let directory = tempfile::tempdir().unwrap();
    run(&recording(journaled(directory.path(), false)));
    let journal = &journal::find(directory.path())[0];
    let mut bytes = fs::read(journal.join("thread0")).unwrap();
    // The first word after the chunk's header.
    bytes[8..16].copy_from_slice(&19_u64.to_ne_bytes());
    fs::write(journal.join("thread0"), bytes).unwrap();
    assert!(Journal::open(journal).unwrap().is_damaged());
}
