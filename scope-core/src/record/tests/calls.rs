use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use scope_trace::journal::{self, Journal};
use scope_trace::log::{Digest, Position};
use scope_trace::spt;
use scope_trace::tree::{FrameTime, Nesting, Stats};

use super::*;

/// The calls in an `.spt` file, in start order.
fn saved_calls(trace: &Path) -> Vec<Call> {
    let bytes = fs::read(trace).unwrap();
    let at = |offset: u64| i64::from_ne_bytes(bytes[offset as usize..][..8].try_into().unwrap());
    let mut calls = Vec::new();
    for entry in spt::read_index(std::io::Cursor::new(&bytes), bytes.len() as u64)
        .unwrap()
        .regions
    {
        let region = u32::from(entry.name[entry.name.len() - 2] - b'0');
        let columns = (0..entry.calls).map(|index| entry.columns.skip(index));
        calls.extend(columns.map(|it| Call {
            region,
            start: at(it.starts),
            end: at(it.ends),
        }));
    }
    calls.sort_by_key(|call| call.start);
    calls
}

pub(super) fn recovered_calls(directory: &Path) -> Vec<Call> {
    saved_calls(
        &Journal::open(&journal::find(directory)[0])
            .unwrap()
            .write(directory)
            .unwrap(),
    )
}

#[derive(Clone, Copy, Debug)]
enum Step {
    Enter(u32),
    Exit(u32),
    ExitInnermost,
    /// So many calls in a row, with nothing in them.
    Loop(u32, i64),
    Reset,
    Frame,
}

fn program(crossings: u32) -> impl Strategy<Value = Vec<(Step, i64)>> {
    let step = prop_oneof![
        400 => (0..REGIONS).prop_map(Step::Enter),
        420 => Just(Step::ExitInnermost),
        crossings => (0..REGIONS).prop_map(Step::Exit),
        20 => (0..REGIONS, 1..20i64).prop_map(|(region, calls)| Step::Loop(region, calls)),
        10 => Just(Step::Frame),
        1 => Just(Step::Reset),
    ];
    prop::collection::vec(
        (step, prop_oneof![50 => 1..1000i64, 1 => 1..50_000_000i64]),
        0..2000,
    )
}

/// Runs `program`, and returns the calls that should be there by the plainest bookkeeping.
fn run(recording: &Arc<Recording>, program: &[(Step, i64)], close_all: bool) -> Vec<Call> {
    let mut recorder = Recorder::new(recording);
    let (mut open, mut completed) = (Vec::<(u32, i64)>::new(), Vec::new());
    let closing = std::iter::repeat_n((Step::ExitInnermost, 1), usize::from(close_all) * 2000);
    for (step, wait) in program.iter().copied().chain(closing) {
        let now = recording.clock.advance(wait, wait);
        match (step, open.last()) {
            (Step::Enter(region), _) => {
                assert!(recorder.enter(region));
                open.push((region, now));
            }
            (Step::Exit(region), _) | (Step::ExitInnermost, Some(&(region, _))) => {
                recorder.exit(region);
                if let Some(index) = open.iter().rposition(|call| call.0 == region) {
                    completed.push(Call {
                        region,
                        start: open.remove(index).1,
                        end: now,
                    });
                }
            }
            (Step::Loop(region, calls), _) => completed.extend((0..calls).map(|call| {
                let [gap, duration] = [1 + wait % 5, 1 + (wait + 7 * call) % 11];
                let start = recording.clock.advance(gap, gap);
                recorder.enter(region);
                let end = recording.clock.advance(duration, duration);
                recorder.exit(region);
                Call { region, start, end }
            })),
            (Step::Reset, _) => {
                recording.reset().unwrap();
                completed.clear();
            }
            (Step::Frame, _) => _ = recording.book.ledger(|ledger| ledger.begin_frame(0, now)),
            (Step::ExitInnermost, None) => {}
        }
    }
    recorder.writer.close(&recorder.cursor);
    completed.sort_by_key(|call| call.start);
    completed
}

fn by_path(snapshot: &Snapshot) -> BTreeMap<Vec<u32>, Stats> {
    let mut paths: Vec<(Vec<u32>, Stats)> = Vec::new();
    for node in snapshot.trees().flat_map(|tree| tree.nodes()) {
        let mut path = node
            .parent
            .map_or(Vec::new(), |parent| paths[parent as usize].0.clone());
        path.push(node.region);
        paths.push((path, node.stats));
    }
    paths.into_iter().collect()
}

fn by_frame(snapshot: &Snapshot) -> BTreeMap<(u32, u32), (i64, i64, u64)> {
    let mut sums = BTreeMap::<_, (i64, i64, u64)>::new();
    let add = |time: FrameTime| {
        let sum = sums.entry((time.frame, time.region)).or_default();
        *sum = (
            sum.0 + time.inclusive_ns,
            sum.1 + time.exclusive_ns,
            sum.2 + time.calls,
        );
    };
    snapshot.frame_times(add).unwrap();
    sums
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_trace_has_exactly_the_completed_calls_whatever_crosses(program in program(40)) {
        let (directory, recording) = (tempfile::tempdir().unwrap(), in_memory());
        let expected = run(&recording, &program, false);
        let trace = directory.path().join("run.spt");
        snapshot(&recording).save(&trace).unwrap();
        prop_assert_eq!(saved_calls(&trace), expected);
    }

    #[test]
    fn a_journal_has_them_too_mapped_or_written(program in program(40), is_mapped: bool) {
        let directory = tempfile::tempdir().unwrap();
        let recording = recording(journaled(directory.path(), is_mapped));
        let expected = run(&recording, &program, false);
        prop_assert_eq!(&calls_of(&snapshot(&recording)), &expected);
        prop_assert_eq!(recovered_calls(directory.path()), expected);
    }

    #[test]
    fn the_calls_of_a_loop_add_up_as_they_would_one_by_one(mut program in program(0)) {
        program.retain(|(step, _)| !matches!(step, Step::Reset));
        let (recording, mut nesting) = (in_memory(), Nesting::default());
        run(&recording, &program, true).into_iter().for_each(|call| nesting.push(call, &mut ()));
        nesting.finish(&mut ());
        let snapshot = snapshot(&recording);
        let nodes = snapshot.trees().next().map_or(&[][..], |tree| tree.nodes());
        prop_assert_eq!(nodes, nesting.tree().nodes());
    }

    #[test]
    fn a_summary_has_the_numbers_that_the_calls_give(mut program in program(0)) {
        // A reset takes a frame's earlier time from a summary, and leaves it to calls still open.
        program.retain(|(step, _)| !matches!(step, Step::Reset));
        let [full, summary] = [in_memory(), recording(Storage::Summary)].map(|recording| {
            run(&recording, &program, true);
            snapshot(&recording)
        });
        prop_assert_eq!(by_path(&summary), by_path(&full));
        prop_assert_eq!(by_frame(&summary), by_frame(&full));
    }
}

#[test]
fn a_long_call_gets_its_end_after_its_start_has_left_the_buffer() {
    let (directory, recording) = (tempfile::tempdir().unwrap(), in_memory());
    let enters = std::iter::repeat_n((Step::Enter(1), 3), 40_000);
    let program =
        Vec::from_iter(enters.chain(std::iter::repeat_n((Step::ExitInnermost, 3), 40_000)));
    let expected = run(&recording, &program, false);
    let trace = directory.path().join("run.spt");
    snapshot(&recording).save(&trace).unwrap();
    assert_eq!(saved_calls(&trace), expected);
}

#[test]
fn a_summary_holds_no_more_than_two_chunks() {
    let recording = recording(Storage::Summary);
    let mut recorder = Recorder::new(&recording);
    (0..200_000).for_each(|_| recorder.call(1));
    assert!(recording.book.log(0).shelf.lock().unwrap().chunks.len() <= 2);
    assert_eq!(snapshot(&recording).calls(), 200_000);
}

#[test]
fn at_the_memory_limit_calls_are_counted_as_dropped_and_open_ones_still_end() {
    let recording = recording(Storage::Memory { limit: 100_000 });
    let mut recorder = Recorder::new(&recording);
    recorder.enter(1);
    (0..50_000).for_each(|_| recorder.call(2));
    recorder.exit(1);

    let kept = snapshot(&recording);
    assert_eq!(kept.calls() + kept.extras.dropped, 50_001);
    assert!(
        (4000..100_000 / 16).contains(&kept.calls()),
        "{} calls kept",
        kept.calls()
    );
    assert_eq!(calls_of(&kept)[0].region, 1);

    drop(kept);
    recording.reset().unwrap();
    (0..1000).for_each(|_| recorder.call(2));
    let after_reset = snapshot(&recording);
    assert_eq!((after_reset.calls(), after_reset.extras.dropped), (1000, 0));
}

#[test]
fn an_exit_that_finds_no_room_never_lends_its_call_to_a_later_one() {
    let recording = recording(Storage::Memory { limit: 100_000 });
    let mut recorder = Recorder::new(&recording);
    recorder.enter(1);
    let depth = (0..).take_while(|_| recorder.enter(1)).count();
    (0..depth).for_each(|_| recorder.exit(1));
    recording.set_storage(Storage::Memory { limit: usize::MAX });
    let end = recording.clock.advance(1_000_000, 1_000_000);
    recorder.exit(1);

    let kept = snapshot(&recording);
    assert_eq!(kept.calls() + kept.extras.dropped, 1 + depth as u64 + 1);
    let calls = calls_of(&kept);
    assert_eq!((calls[0].start, calls[0].end), (1, end));
    assert!(calls[1..].iter().all(|call| call.end < end));
}

#[test]
fn a_journal_that_begins_late_takes_the_earlier_calls_along() {
    for is_mapped in [true, false] {
        let (directory, recording) = (tempfile::tempdir().unwrap(), in_memory());
        let mut recorder = Recorder::new(&recording);
        (0..1000).for_each(|_| recorder.call(1));
        recording.set_storage(journaled(directory.path(), is_mapped));
        (0..200_000).for_each(|_| recorder.call(2));
        recorder.writer.close(&recorder.cursor);
        assert_eq!(recovered_calls(directory.path()).len(), 201_000);
    }
}

#[test]
fn a_journal_that_is_not_mapped_loses_one_chunk_at_most() {
    let directory = tempfile::tempdir().unwrap();
    let recording = recording(journaled(directory.path(), false));
    let mut recorder = Recorder::new(&recording);
    (0..50_000).for_each(|_| recorder.call(1));
    assert!(
        !Journal::open(&journal::find(directory.path())[0])
            .unwrap()
            .is_whole()
    );
    assert!((50_000 - 4096..=50_000).contains(&recovered_calls(directory.path()).len()));
}

#[test]
fn a_journal_that_is_not_mapped_has_every_call_of_the_last_flush() {
    for count in [3, 5000] {
        let directory = tempfile::tempdir().unwrap();
        let recording = recording(journaled(directory.path(), false));
        let mut recorder = Recorder::new(&recording);
        (0..count).for_each(|_| recorder.call(1));
        recording.update_journal();
        // The tail of a job that is still running is not read.
        let Storage::Journal(spool) = recording.storage() else {
            unreachable!()
        };
        spool.close();
        assert_eq!(recovered_calls(directory.path()).len(), count);

        // The tail is now out of date, and must not count twice.
        (0..10_000).for_each(|_| recorder.call(2));
        recorder.writer.close(&recorder.cursor);
        assert_eq!(recovered_calls(directory.path()).len(), count + 10_000);
    }
}

/// Whether the thread is asleep or has ended. One that only waits for a processor is neither.
#[cfg(target_os = "linux")]
fn has_come_to_rest(thread: u64) -> bool {
    let status = fs::read_to_string(format!("/proc/self/task/{thread}/status"));
    status.ok().is_none_or(|it| it.contains("(sleeping)"))
}

#[test]
#[cfg(target_os = "linux")]
fn a_fold_during_a_reset_does_not_use_the_old_frame_numbers() {
    let recording = recording(Storage::Summary);
    let (mut recorder, _second) = (Recorder::new(&recording), Recorder::new(&recording));
    let (first, second) = (recording.book.log(0), recording.book.log(1));
    for step in 0..3 {
        recording.book.ledger(|ledger| ledger.begin_frame(step, 0));
    }
    recorder.call(1);
    recording.book.fold(&first);
    let is_reset = |digest: &mut Digest, _| digest.nesting.tree().by_region().is_empty();
    let folder = AtomicU64::new(0);

    std::thread::scope(|threads| {
        // The reset has to wait for the second log, while the first folds a new call.
        let held = second.digest(Position::END, &[], |_, _| {
            threads.spawn(|| recording.reset().unwrap());
            while !first.digest(Position::END, &[], is_reset).unwrap() {
                std::thread::yield_now();
            }
            recorder.call(2);
            threads.spawn(|| {
                folder.store(crate::os::thread_id(), SeqCst);
                recording.book.fold(&first);
            });
            // It has folded, or waits for the reset.
            while folder.load(SeqCst) == 0 || !has_come_to_rest(folder.load(SeqCst)) {
                std::thread::yield_now();
            }
        });
        held.unwrap();
    });
    recording.book.ledger(|ledger| ledger.end_frame(1000));
    assert_eq!(
        Vec::from_iter(by_frame(&snapshot(&recording)).into_keys()),
        [(0, 2)]
    );
}
