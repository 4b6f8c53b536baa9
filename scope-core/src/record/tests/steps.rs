//! What a program may ask for in every step costs no more as the run gets longer.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use scope_trace::ValueKind;
use scope_trace::log::{Stored, Words};
use scope_trace::steps::{Coverage, Part, RunningTable, TableOptions, join, timer_table};

use super::calls::recovered_calls;
use super::*;

fn short_thread(recording: &Arc<Recording>, region: u32) {
    let mut recorder = Recorder::new(recording);
    recording.clock.advance(10, 10);
    recorder.enter(region);
    recording.clock.advance(10, 10);
    recorder.exit(region);
    recorder.writer.close(&recorder.cursor);
}

/// Has the thread of a closed log record again, as a late destructor of a thread-local does.
fn come_back(recording: &Arc<Recording>, index: usize, region: u32) {
    let cursor = Cursor::new();
    let writer = Writer::new(Arc::clone(recording), index, &cursor);
    let mut recorder = Recorder { cursor, writer };
    recording.clock.advance(10, 10);
    recorder.call(region);
    recorder.writer.close(&recorder.cursor);
}

fn running(table: &mut RunningTable, recording: &Recording) -> String {
    (table.table(&recording.book, 0, 0, regions, &TableOptions::default())).unwrap()
}

/// A chunk with nothing in it, which counts how often it is read.
#[derive(Debug, Default)]
struct Visited(AtomicUsize);

impl Words for Visited {
    fn words(&self) -> &[scope_trace::sync::AtomicU64] {
        self.0.fetch_add(1, Relaxed);
        &[]
    }
}

#[test]
fn stats_resets_and_tables_each_visit_an_ended_thread_once() {
    let (recording, chunk) = (in_memory(), Arc::new(Visited::default()));
    short_thread(&recording, 1);
    let log = recording.book.log(0);
    (log.shelf.lock().unwrap().chunks).push_back(Stored::Memory(Arc::clone(&chunk) as _));
    let mut table = RunningTable::default();
    for step in 1..=20 {
        assert_eq!(recording.book.stats(1).0.calls, step);
        running(&mut table, &recording);
        short_thread(&recording, 1);
    }
    for _ in 0..20 {
        recording.reset().unwrap();
        short_thread(&recording, 1);
        assert_eq!(recording.book.stats(1).0.calls, 1);
    }
    assert_eq!(chunk.0.load(Relaxed), 2);
}

#[test]
fn a_thread_that_comes_back_to_its_log_is_counted_and_reset_again() {
    for storage in [Storage::Memory { limit: usize::MAX }, Storage::Summary] {
        let recording = recording(storage);
        short_thread(&recording, 1);
        assert_eq!(recording.book.stats(1).0.calls, 1);
        come_back(&recording, 0, 1);
        assert_eq!(recording.book.stats(1).0.calls, 2);
        recording.reset().unwrap();
        come_back(&recording, 0, 1);
        recording.reset().unwrap();
        assert_eq!(snapshot(&recording).calls(), 0);
    }
}

#[test]
fn threads_that_follow_each_other_share_a_file_and_are_recovered_apart() {
    for is_mapped in [true, false] {
        let directory = tempfile::tempdir().unwrap();
        let recording = recording(journaled(directory.path(), is_mapped));
        (0..3).for_each(|_| short_thread(&recording, 3));
        recording.reset().unwrap();
        short_thread(&recording, 3);
        recording.reset().unwrap();
        (0..20).for_each(|_| short_thread(&recording, 1));
        come_back(&recording, 0, 2);
        come_back(&recording, 10, 2);

        let journal = &scope_trace::journal::find(directory.path())[0];
        assert!(journal.join("thread0").exists() && !journal.join("thread1").exists());
        let regions = recovered_calls(directory.path())
            .into_iter()
            .map(|it| it.region);
        assert_eq!(Vec::from_iter(regions), [&[1; 20][..], &[2; 2]].concat());
        let recovered = scope_trace::journal::Journal::open(journal).unwrap();
        assert_eq!(recovered.extras().threads.len(), 21);
    }
}

#[test]
fn a_table_in_each_step_reads_each_frame_a_few_times() {
    const STEPS: u64 = 500;
    for storage in [Storage::Memory { limit: usize::MAX }, Storage::Summary] {
        let (recording, mut table) = (recording(storage), RunningTable::default());
        let (mut main, mut worker) = (Recorder::new(&recording), Recorder::new(&recording));
        main.enter(0);
        for step in 0..STEPS {
            let now = recording.clock.advance(10, 10);
            recording.book.ledger(|ledger| ledger.begin_frame(0, now));
            // The worker's calls last for five frames, and the table is made inside a call.
            if step % 5 == 0 {
                worker.exit(3);
                worker.enter(3);
            }
            main.enter(1);
            short_thread(&recording, 2);
            running(&mut table, &recording);
            main.exit(1);
        }
        assert!(table.frames_read < 20 * STEPS, "{}", table.frames_read);
    }
}

#[derive(Clone, Copy, Debug)]
enum Step {
    Enter(usize, u32),
    Exit(usize),
    ShortThread(u32),
    ComeBack,
    BeginFrame,
    EndFrame,
    Value(ValueKind, &'static str),
    Table,
}

fn step() -> impl Strategy<Value = Step> {
    let kinds = vec![ValueKind::AddTime, ValueKind::AssignTime, ValueKind::Scalar];
    let names = vec!["(region 1)", "wall_step", "a/b"];
    prop_oneof![
        20 => (0..2usize, 0..REGIONS).prop_map(|(thread, region)| Step::Enter(thread, region)),
        40 => (0..2usize).prop_map(Step::Exit),
        5 => (0..REGIONS).prop_map(Step::ShortThread),
        1 => Just(Step::ComeBack),
        20 => Just(Step::BeginFrame),
        5 => Just(Step::EndFrame),
        5 => (prop::sample::select(kinds), prop::sample::select(names))
            .prop_map(|(kind, name)| Step::Value(kind, name)),
        20 => Just(Step::Table),
    ]
}

fn from_the_beginning(recording: &Recording) -> String {
    let snapshot = snapshot(recording);
    let parts = [Part::new(&snapshot, Some(0))];
    let coverage = match snapshot.extras.frames.list.is_empty() {
        true => Coverage::WholeSession,
        false => Coverage::Frames,
    };
    let (steps, options) = (join(&parts, coverage).unwrap(), TableOptions::default());
    timer_table(&steps, coverage, &[0.0], parts[0].is_threaded, &options).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 32,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_running_table_is_the_one_that_all_frames_give(
        program in prop::collection::vec((step(), 1..100i64), 0..300),
        is_summary: bool,
    ) {
        let recording = if is_summary { recording(Storage::Summary) } else { in_memory() };
        short_thread(&recording, 1);
        let mut threads = [(); 2].map(|()| (Recorder::new(&recording), Vec::new()));
        let (book, mut table) = (&recording.book, RunningTable::default());
        for (step, wait) in program {
            let now = recording.clock.advance(wait, wait);
            match step {
                Step::Enter(thread, region) => {
                    threads[thread].0.enter(region);
                    threads[thread].1.push(region);
                }
                Step::Exit(thread) => {
                    let (recorder, open) = &mut threads[thread];
                    open.pop().into_iter().for_each(|region| recorder.exit(region));
                }
                Step::ShortThread(region) => short_thread(&recording, region),
                Step::ComeBack => come_back(&recording, 0, 2),
                Step::BeginFrame => _ = book.ledger(|it| it.begin_frame(0, now)),
                Step::EndFrame => book.ledger(|it| it.end_frame(now)),
                Step::Value(kind, name) => _ = book.ledger(|it| it.add_value(kind, name, 1e-7)),
                Step::Table => {
                    prop_assert_eq!(running(&mut table, &recording), from_the_beginning(&recording));
                }
            }
        }
    }
}
