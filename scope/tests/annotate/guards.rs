//! Guards that end in every way but the tidy one.

use std::cell::RefCell;
use std::{mem, panic, thread};

use scope::{Guard, Region, profile, region};
use scope_tests::Run;

use crate::support::{Program, Turn, record};

fn enter(name: &str) -> Guard {
    Region::new(name).enter()
}

#[profile(name = "leaf")]
fn leaf() {}

#[test]
fn stop_ends_a_call_and_restart_begins_the_next() {
    let trace = record(|| {
        let mut guard = enter("first");
        leaf();
        guard.restart(Region::new("second"));
        leaf();
        guard.stop();
        leaf();
    });
    let expected = [
        "first x1",
        "first > leaf x1",
        "leaf x1",
        "second x1",
        "second > leaf x1",
    ];
    assert_eq!(trace.tree(), expected);
}

#[test]
fn guards_dropped_out_of_order_keep_their_own_times() {
    let trace = record(|| {
        let (a, b) = (enter("a"), enter("b"));
        drop(a);
        leaf();
        drop(b);
    });
    let [a, b, leaf] = ["a", "b", "leaf"].map(|name| trace.only(name));
    assert!([a.start, b.start, a.end, leaf.start, leaf.end, b.end].is_sorted());
}

#[test]
fn a_forgotten_guard_loses_only_its_own_call() {
    let trace = record(|| {
        {
            region!("outer");
            mem::forget(enter("forgotten"));
            leaf();
        }
        enter("forgotten").stop();
        leaf();
    });
    assert_eq!(
        trace.tree(),
        ["forgotten x1", "leaf x1", "outer x1", "outer > leaf x1"]
    );
}

#[test]
fn a_guard_that_outlives_its_session_ends_no_call_of_the_next() {
    let turn = Turn::take();
    let mut stale = Vec::new();
    let first = turn.record(|_| {
        stale.extend([enter("call"), enter("call")]);
        leaf();
    });
    assert_eq!(first.names(), ["leaf"]);
    stale.pop();
    stale.push(enter("call"));

    let second = turn.record(|_| {
        region!("call");
        stale.clear();
        leaf();
    });
    assert_eq!(second.tree(), ["call x1", "call > leaf x1"]);
}

#[test]
fn annotations_outside_a_session_leave_nothing_and_work_in_the_next() {
    let turn = Turn::take();
    for _ in 0..2 {
        leaf();
        assert_eq!(turn.record(|_| leaf()).names(), ["leaf"]);
    }
}

#[test]
fn a_reset_keeps_the_calls_that_are_open() {
    let trace = Turn::take().record(|session| {
        region!("outer");
        leaf();
        session.reset().unwrap();
        leaf();
    });
    assert_eq!(trace.tree(), ["outer x1", "outer > leaf x1"]);
}

#[test]
fn unwinding_ends_each_call_that_it_passes() {
    #[profile(name = "fails")]
    fn fails() {
        region!("inside");
        panic::resume_unwind(Box::new(()));
    }
    let trace = record(|| {
        assert!(panic::catch_unwind(fails).is_err());
        leaf();
    });
    assert_eq!(trace.tree(), ["fails x1", "fails > inside x1", "leaf x1"]);
}

#[test]
fn a_drop_during_thread_local_teardown_is_recorded() {
    struct Resource;
    impl Drop for Resource {
        #[profile(name = "teardown")]
        fn drop(&mut self) {
            leaf();
        }
    }
    thread_local! {
        static EARLY: Resource = const { Resource };
        static LATE: Resource = const { Resource };
        static HELD: RefCell<Option<Guard>> = const { RefCell::new(None) };
    }

    let trace = record(|| {
        // Destructors run in an order of their own, so one stands on each side of the recorder's.
        let around = thread::spawn(|| {
            EARLY.with(|_| ());
            leaf();
            LATE.with(|_| ());
        });
        let first_call_in_teardown = thread::spawn(|| EARLY.with(|_| ()));
        let held = thread::spawn(|| HELD.with_borrow_mut(|held| *held = Some(enter("held"))));
        for thread in [around, first_call_in_teardown, held] {
            thread.join().unwrap();
        }
    });
    assert_eq!(
        trace.tree(),
        ["held x1", "leaf x1", "teardown x3", "teardown > leaf x3"]
    );
    assert_eq!(trace.extras.threads.len(), 3);
}

#[test]
fn recursion_100_000_deep_is_recorded_whole() {
    #[profile(name = "recurse")]
    fn recurse(depth: u32) {
        if depth > 1 {
            recurse(depth - 1);
        }
    }
    let trace = record(|| {
        let deep = thread::Builder::new()
            .stack_size(256 << 20)
            .spawn(|| recurse(100_000));
        deep.unwrap().join().unwrap();
    });
    assert_eq!(trace.calls.len(), 100_000);
    assert!(
        trace
            .calls
            .windows(2)
            .all(|c| c[0].start < c[1].start && c[1].end < c[0].end)
    );
}

#[test]
fn a_profiled_main_is_the_root_of_its_session_however_it_ends() {
    let program = Program::build("profiled_main");
    let expected = [
        "profiled_main::main x1",
        "profiled_main::main > profiled_main::work x1",
    ];
    for ending in ["finish", "drop", "again", "forget"] {
        program.run(&[ending]);
        assert_eq!(program.trace().tree(), expected, "{ending}");
    }
}

#[test]
fn a_panic_hook_that_exits_keeps_the_status_and_the_completed_calls() {
    let program = Program::build("profiled_main");
    assert_eq!(program.command().fails().status.code(), Some(3));
    assert_eq!(program.trace().calls_of("profiled_main::work").count(), 2);
}

#[test]
fn a_profiled_global_allocator_records_the_programs_allocations() {
    let program = Program::build("allocator");
    program.run(&[]);
    let tree = program.trace().tree();
    let in_work: Vec<_> = tree
        .iter()
        .filter(|path| path.starts_with("allocator::work"))
        .collect();
    let allocator = "allocator::work > <allocator::Profiled as GlobalAlloc>";
    let expected = [
        "allocator::work x4",
        &format!("{allocator}::alloc x20000"),
        &format!("{allocator}::alloc > looked up x20000"),
        &format!("{allocator}::alloc > looked up > system x20000"),
        &format!("{allocator}::dealloc x20000"),
    ];
    assert_eq!(in_work, expected);
}
