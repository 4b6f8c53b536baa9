//! The session, as a Rust host uses it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Barrier, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use scope::internal::now_ns;
use scope::{Config, Error, Region};
use scope_trace::spt;

/// A process has one session at a time, so the tests take turns.
struct Turn {
    directory: tempfile::TempDir,
    _lock: MutexGuard<'static, ()>,
}

impl Turn {
    fn take() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let _lock = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        Self {
            directory: tempfile::tempdir().unwrap(),
            _lock,
        }
    }

    fn join(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    fn start(&self) -> scope::Session {
        Config::new(self.join("new/run")).rank(0).start().unwrap()
    }

    fn trace(&self) -> PathBuf {
        self.join("new/run_rank00000.spt")
    }
}

fn entry(trace: &Path, name: &str) -> Option<spt::Entry> {
    let file = File::open(trace).unwrap();
    let index = spt::read_index(&file, file.metadata().unwrap().len()).unwrap();
    index
        .regions
        .into_iter()
        .find(|entry| entry.name == name.as_bytes())
}

fn calls(trace: &Path, name: &str) -> u64 {
    entry(trace, name).map_or(0, |entry| entry.calls)
}

fn call(name: &str, times: usize) {
    let region = Region::new(name);
    (0..times).for_each(|_| region.enter().stop());
}

#[test]
fn a_second_session_is_refused_until_the_first_has_finished() {
    let turn = Turn::take();
    let region = Region::new("kept handle");
    let first = turn.start();
    region.enter().stop();
    assert_eq!(
        scope::init(turn.join("other")).unwrap_err(),
        Error::AlreadyActive
    );
    first.finish().unwrap();
    first.finish().unwrap();
    assert_eq!(first.flush(), Err(Error::Finished));

    let second = turn.start();
    (0..2).for_each(|_| region.enter().stop());
    assert_eq!(
        (first.stats(region).calls, second.stats(region).calls),
        (1, 2)
    );
    drop(first);
    region.enter().stop();
    drop(second);
    assert_eq!(calls(&turn.trace(), "kept handle"), 3);
}

#[test]
fn a_directory_that_cannot_be_made_is_named_at_once() {
    let turn = Turn::take();
    fs::write(turn.join("file"), "").unwrap();
    let error = scope::init(turn.join("file/traces/run")).unwrap_err();
    assert!(
        error
            .to_string()
            .starts_with(&format!("cannot write {}", turn.join("file").display()))
    );
    assert!(matches!(error, Error::Io { .. }));
}

#[test]
fn a_finish_that_failed_keeps_the_calls_and_can_be_repeated() {
    let turn = Turn::take();
    let session = turn.start();
    call("retried", 5);
    fs::remove_dir(turn.join("new")).unwrap();
    assert!(
        session
            .finish()
            .unwrap_err()
            .to_string()
            .contains("run_rank00000.spt")
    );
    call("retried", 1);
    fs::create_dir(turn.join("new")).unwrap();
    session.finish().unwrap();
    assert_eq!(calls(&turn.trace(), "retried"), 6);
}

#[test]
fn a_reset_keeps_the_calls_that_are_open() {
    let turn = Turn::take();
    let session = turn.start();
    let outer = Region::new("long-lived").enter();
    call("warm-up", 100_000);
    session.reset().unwrap();
    call("measured", 7);
    outer.stop();
    session.finish().unwrap();
    let counts = ["long-lived", "warm-up", "measured"].map(|name| calls(&turn.trace(), name));
    assert_eq!(counts, [1, 0, 7]);
}

#[test]
fn a_flush_has_the_calls_of_threads_that_ended_and_of_those_that_go_on() {
    let turn = Turn::take();
    let session = turn.start();
    std::thread::spawn(|| call("ended", 3000)).join().unwrap();
    let barrier = Barrier::new(2);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let _open = Region::new("open").enter();
            call("running", 40);
            barrier.wait();
            barrier.wait();
        });
        barrier.wait();
        session.flush().unwrap();
        barrier.wait();
    });
    let counts = || ["ended", "running", "open"].map(|name| calls(&turn.trace(), name));
    assert_eq!(counts(), [3000, 40, 0]);
    session.finish().unwrap();
    assert_eq!(counts(), [3000, 40, 1]);
}

#[test]
fn a_region_is_saved_with_the_line_that_first_named_it() {
    let turn = Turn::take();
    let session = turn.start();
    let (region, line) = (Region::new("located"), line!());
    Region::new("located").enter().stop();
    session.finish().unwrap();
    assert_eq!(session.stats(region).calls, 1);
    let entry = entry(&turn.trace(), "located").unwrap();
    assert_eq!(
        (entry.file.as_slice(), entry.line),
        (file!().as_bytes(), Some(line))
    );
}

#[test]
fn a_call_after_idling_is_timed_on_the_system_clock() {
    let turn = Turn::take();
    let session = turn.start();
    let region = Region::new("bracketed");
    let mut brackets = Vec::new();
    // Each pause outlasts an anchor, so the call takes a new one inside its bracket. However the
    // thread is held up there, the error is a small part of the bracket. scope-core's tests cover
    // the drift between anchors, on a clock that they move.
    for idle_ms in [11, 30, 100, 11] {
        std::thread::sleep(Duration::from_millis(idle_ms));
        let before = now_ns();
        region.enter().stop();
        let after = now_ns();
        let error = (after - before) / 4;
        brackets.push(before - error..=after + error);
    }
    session.finish().unwrap();

    let (bytes, entry) = (
        fs::read(turn.trace()).unwrap(),
        entry(&turn.trace(), "bracketed").unwrap(),
    );
    let at = |offset: u64| i64::from_ne_bytes(bytes[offset as usize..][..8].try_into().unwrap());
    assert_eq!(entry.calls, brackets.len() as u64);
    for (index, bracket) in (0..).zip(brackets) {
        let call = entry.columns.skip(index);
        let (start, end) = (at(call.starts), at(call.ends));
        assert!(
            bracket.contains(&start) && bracket.contains(&end),
            "{start}..{end} in {bracket:?}"
        );
    }
}

#[test]
fn recording_leaves_errno_as_the_program_set_it() {
    let turn = Turn::take();
    let _session = Config::new(turn.join("run")).journal(true).start().unwrap();
    let region = Region::new("failing system call");
    errno::set_errno(errno::Errno(33));
    (0..100_000).for_each(|_| region.enter().stop());
    assert_eq!(errno::errno().0, 33);
}
