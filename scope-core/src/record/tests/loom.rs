//! Every interleaving of a writer with a flush, a reset or a finish.
//!
//! `RUSTFLAGS="--cfg scope_loom" cargo test -p scope-core --features record --lib loom`

use ::loom::sync::atomic::AtomicUsize;
use ::loom::sync::atomic::Ordering::{Acquire, Release};

use scope_trace::side::Side;
use scope_trace::{Message, MessageKind};

use super::*;

/// Fills the first chunk so far that the racing calls cross into the second.
const BEFORE: u64 = 9;
const RACING: u64 = 3;
const ALL: u64 = BEFORE + RACING + 1;

/// Runs `reader` against a writer that has one call open around the others. The reader gets the
/// number of calls that the writer is known to have completed. `check` runs after both.
fn race<T>(
    storage: fn() -> Storage,
    reader: impl Fn(&Recording, u64) -> T + Send + Sync + 'static,
    check: impl Fn(&Recording, T) + Send + Sync + 'static,
) {
    let mut model = ::loom::model::Builder::new();
    (model.preemption_bound, model.max_branches) = (Some(3), 100_000);
    let run = Arc::new(move || {
        let recording = recording(storage());
        let completed = Arc::new(AtomicUsize::new(BEFORE as usize));
        let mut recorder = Recorder::new(&recording);
        recorder.enter(1);
        (0..BEFORE).for_each(|_| recorder.call(2));
        let writer = ::loom::thread::spawn({
            let completed = Arc::clone(&completed);
            move || {
                for call in 1..=RACING {
                    recorder.call(2);
                    completed.store((BEFORE + call) as usize, Release);
                }
                recorder.exit(1);
                recorder.writer.close(&recorder.cursor);
            }
        });
        let seen = reader(&recording, completed.load(Acquire) as u64);
        writer.join().unwrap();
        check(&recording, seen);
    });
    model.check(move || {
        let run = Arc::clone(&run);
        on_large_stack(move || run());
    });
}

/// The stacks that loom gives its threads are too small for an unoptimised snapshot.
fn on_large_stack(work: impl FnOnce() + Send + 'static) {
    let thread = ::loom::thread::Builder::new().stack_size(1 << 15);
    thread.spawn(work).unwrap().join().unwrap();
}

fn memory() -> Storage {
    Storage::Memory { limit: usize::MAX }
}

#[test]
fn a_flush_has_every_call_completed_before_it_and_only_whole_ones() {
    let flush = |recording: &Recording, completed| {
        let flushed = snapshot(recording);
        let calls = calls_of(&flushed);
        assert!(flushed.calls() >= completed);
        assert_eq!(flushed.calls(), calls.len() as u64);
        calls
    };
    race(memory, flush, |recording, flushed| {
        let all = calls_of(&snapshot(recording));
        assert_eq!(all.len() as u64, ALL);
        assert!(flushed.iter().all(|call| all.contains(call)));
    });
}

#[test]
fn a_reset_discards_only_completed_calls_and_keeps_the_rest_whole() {
    let reset = |recording: &Recording, completed| {
        recording.reset().unwrap();
        completed
    };
    race(memory, reset, |recording, completed| {
        let after = snapshot(recording);
        let calls = calls_of(&after);
        assert_eq!(after.calls(), calls.len() as u64);
        assert!(after.calls() <= ALL - completed);
        // The outer call ends last, so if any call is left, it is.
        assert!(
            calls
                .first()
                .is_none_or(|outer| outer.region == 1 && outer.start == 1)
        );
        assert!(calls.iter().all(|call| call.start < call.end));
    });
}

#[test]
fn a_finish_frees_chunks_under_a_writer_and_the_statistics_stay_exact() {
    let finish = |recording: &Recording, _| recording.release_calls();
    race(memory, finish, |recording, ()| {
        assert_eq!(snapshot(recording).calls(), ALL)
    });
}

#[test]
fn a_flush_and_a_fold_count_no_call_twice() {
    let flush = |recording: &Recording, completed| {
        assert!((completed..=ALL).contains(&snapshot(recording).calls()));
    };
    race(
        || Storage::Summary,
        flush,
        |recording, ()| assert_eq!(snapshot(recording).calls(), ALL),
    );
}

#[test]
fn a_record_of_several_words_is_seen_whole_or_not_at_all() {
    let run = || {
        let recording = in_memory();
        let mut recorder = Recorder::new(&recording);
        recorder.enter(1);
        let kind = MessageKind::Send;
        let sent = Message {
            time: 0,
            kind,
            peer: 3,
            tag: 4,
            communicator: 5,
            bytes: 6,
            order: 7,
        };
        let writer = ::loom::thread::spawn(move || sent.encode(|it| recorder.record(it)));
        let traffic = snapshot(&recording).extras.totals.traffic;
        assert!(
            traffic
                .iter()
                .all(|it| (it.peer, it.count, it.bytes) == (3, 1, 6))
        );
        writer.join().unwrap();
        assert_eq!(snapshot(&recording).extras.totals.traffic.len(), 1);
    };
    ::loom::model(move || on_large_stack(run));
}
