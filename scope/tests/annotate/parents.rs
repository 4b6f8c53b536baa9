//! Calls that threads make for one another, as `inspect` shows them.

use std::sync::Barrier;
use std::thread;

use scope::{Config, Parent, Session, region};
use scope_tests::{Scratch, call_paths, inspect};
use serde_json::Value;

use crate::support::Turn;

/// What `inspect` says of a session around `work`.
pub fn inspected(config: fn(Config) -> Config, work: impl FnOnce(&Session, &Scratch)) -> Value {
    let (_turn, scratch) = (Turn::take(), Scratch::new());
    let session = config(Config::new(scratch.join("run")).rank(0)).start();
    let session = session.unwrap();
    work(&session, &scratch);
    session.finish().unwrap();
    inspect(scratch.join("run_rank00000.spt"))
}

/// One `outer > inner xCOUNT` for each call path, sorted.
pub fn paths(inspected: &Value) -> Vec<String> {
    let paths = call_paths(inspected).into_iter();
    Vec::from_iter(paths.map(|(path, calls)| format!("{path} x{calls}")))
}

pub fn tree(work: impl FnOnce()) -> Vec<String> {
    paths(&inspected(|config| config, |_, _| work()))
}

fn work() {
    region!("work");
}

fn work_for(parent: Parent) {
    let _guard = parent.adopt();
    work();
}

fn on_a_thread(job: impl FnOnce() + Send) {
    thread::scope(|threads| _ = threads.spawn(job));
}

#[test]
fn a_parent_is_handed_on_and_let_go_with_its_guard() {
    let tree = tree(|| {
        region!("solve");
        let parent = Parent::current();
        on_a_thread(|| {
            let guard = parent.adopt();
            let same = Parent::current();
            on_a_thread(|| work_for(same));
            {
                region!("inner");
                let inner = Parent::current();
                on_a_thread(|| work_for(inner));
            }
            drop(guard);
            work();
        });
    });
    let expected = [
        "solve x1",
        "solve > inner x1",
        "solve > inner > work x1",
        "solve > work x1",
        "work x1",
    ];
    assert_eq!(tree, expected);
}

#[test]
fn a_parent_that_has_ended_counts_and_one_of_another_session_is_ignored() {
    let mut earlier = None;
    tree(|| {
        region!("earlier");
        earlier = Some(Parent::current());
    });
    let tree = tree(|| {
        let ended = {
            region!("ended");
            Parent::current()
        };
        region!("later");
        on_a_thread(|| [ended, earlier.unwrap()].into_iter().for_each(work_for));
    });
    assert_eq!(tree, ["ended x1", "ended > work x1", "later x1", "work x1"]);
}

#[test]
fn an_adoption_outlasts_a_reset_and_shows_in_a_flush_and_in_the_journal() {
    let journaled = |config: Config| config.journal(true);
    let finished = inspected(journaled, |session, scratch| {
        region!("solve");
        let (parent, barrier) = (Parent::current(), Barrier::new(2));
        let (journal, flushed) = thread::scope(|threads| {
            threads.spawn(|| {
                let _guard = parent.adopt();
                for _ in 0..2 {
                    work();
                    barrier.wait();
                    barrier.wait();
                }
            });
            barrier.wait();
            session.reset().unwrap();
            barrier.wait();
            barrier.wait();
            let seen = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
                let journal = inspect(scratch.join(""));
                session.flush().unwrap();
                (journal, inspect(scratch.join("run_rank00000.spt")))
            }));
            barrier.wait();
            seen.unwrap()
        });
        assert_eq!(paths(&journal), ["solve x0", "solve > work x1"]);
        assert_eq!(paths(&flushed), paths(&journal));
    });
    assert_eq!(paths(&finished), ["solve x1", "solve > work x1"]);
}

#[test]
fn a_summary_says_that_it_has_no_links() {
    let summary = inspected(
        |config| config.summary(true),
        |_, _| {
            region!("solve");
            let parent = Parent::current();
            on_a_thread(|| work_for(parent));
        },
    );
    assert_eq!(paths(&summary), ["solve x1", "work x1"]);
    let warnings = summary["warnings"].to_string();
    assert!(warnings.contains("which call a thread worked for"));
}

#[test]
#[cfg(feature = "rayon")]
fn rayons_work_goes_under_the_call_that_began_its_loop_whoever_steals_it() {
    use rayon::prelude::*;
    use scope::ProfileIterator;

    let pool = rayon::ThreadPoolBuilder::new().num_threads(4).build();
    let phases = || {
        {
            region!("nested");
            (0..40).into_par_iter().profiled().for_each(|_| {
                region!("row");
                (0..50).into_par_iter().profiled().for_each(|_| {
                    work();
                    thread::yield_now();
                });
            });
        }
        {
            region!("zipped");
            let items = (0..3000).into_par_iter().profiled().zip(0..3000).rev();
            let sums = items.enumerate().inspect(|_| work());
            let sums: Vec<i32> = sums.map(|(_, (a, b))| a + b).collect();
            assert!(sums.into_iter().rev().eq((0..6000).step_by(2)));
        }
        region!("reduced");
        let items = (0..3000)
            .into_par_iter()
            .inspect(|_| work())
            .filter(|_| true);
        let add = |a, b| {
            work();
            a + b
        };
        assert_eq!(items.profiled().reduce_with(add), Some(1500 * 2999));
    };
    let expected = [
        "nested x1",
        "nested > row x40",
        "nested > row > work x2000",
        "reduced x1",
        "reduced > work x5999",
        "zipped x1",
        "zipped > work x3000",
    ];
    assert_eq!(tree(|| pool.unwrap().install(phases)), expected);
}
