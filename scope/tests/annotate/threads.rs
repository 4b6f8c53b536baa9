//! Calls on many threads.

use std::collections::BTreeSet;
use std::sync::Barrier;
use std::thread;

use rayon::prelude::*;
use scope::{profile, region};

use crate::support::{Program, Trace, Turn, record};

#[profile(name = "work")]
fn work() {
    region!("inner");
}

fn thread_names<'a>(trace: &'a Trace, region: &'a str) -> BTreeSet<&'a str> {
    trace
        .calls_of(region)
        .map(|call| trace.extras.threads[call.thread].name.as_str())
        .collect()
}

#[test]
fn threads_keep_their_whole_names() {
    let names = ["halo", "longer than the kernel's 15 bytes é"];
    let trace = record(|| {
        for name in names {
            thread::Builder::new()
                .name(name.into())
                .spawn(work)
                .unwrap()
                .join()
                .unwrap();
        }
    });
    assert_eq!(thread_names(&trace, "work"), BTreeSet::from(names));
}

#[test]
fn a_pool_that_outlives_sessions_records_into_each() {
    let turn = Turn::take();
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(3)
        .thread_name(|n| format!("pool {n}"));
    let pool = pool.build().unwrap();
    for _ in 0..2 {
        let trace = turn.record(|_| {
            pool.broadcast(|_| work());
            pool.install(|| (0..997).into_par_iter().for_each(|_| work()));
        });
        assert_eq!(trace.tree(), ["work x1000", "work > inner x1000"]);
        assert_eq!(
            thread_names(&trace, "work"),
            BTreeSet::from(["pool 0", "pool 1", "pool 2"])
        );
    }
}

#[test]
fn stolen_work_nests_on_the_thread_that_ran_it() {
    #[profile(name = "split")]
    fn split(depth: u32) {
        if depth > 0 {
            rayon::join(|| split(depth - 1), || split(depth - 1));
        }
    }
    let trace = record(|| split(10));
    assert_eq!(trace.calls.len(), 2047);
    assert!(trace.tree().len() >= 2);
}

#[test]
fn a_thread_inside_a_call_at_finish_keeps_its_completed_ones() {
    let turn = Turn::take();
    let barrier = Barrier::new(2);
    let trace = thread::scope(|threads| {
        let trace = turn.record(|_| {
            threads.spawn(|| {
                region!("unfinished");
                work();
                barrier.wait();
                barrier.wait();
                work();
            });
            barrier.wait();
        });
        barrier.wait();
        trace
    });
    assert_eq!(trace.tree(), ["work x1", "work > inner x1"]);
}

#[test]
fn flushes_that_race_with_writers_lose_nothing() {
    let trace = Turn::take().record(|session| {
        let writers = [(); 3].map(|()| thread::spawn(|| (0..10_000).for_each(|_| work())));
        for _ in 0..5 {
            session.flush().unwrap();
        }
        writers
            .into_iter()
            .for_each(|writer| writer.join().unwrap());
    });
    assert_eq!(trace.tree(), ["work x30000", "work > inner x30000"]);
}

#[test]
#[cfg(target_os = "linux")]
fn ten_thousand_short_threads_cost_less_than_half_a_page_each() {
    let program = Program::build("many_threads");
    let bytes: u32 = program.run(&[]).stdout.trim().parse().unwrap();
    assert!(bytes < 2048, "{bytes} bytes a thread");
    let trace = program.trace();
    assert_eq!(
        trace.tree(),
        [
            "many_threads::work x10000",
            "many_threads::work > inner x10000"
        ]
    );
    assert_eq!(trace.extras.threads.len(), 10_000);
}
