//! Futures, whose polls are their calls.

use std::future::{pending, poll_fn};
use std::panic::{self, AssertUnwindSafe};
use std::pin::Pin;
use std::task::{Context, Poll, Waker};
use std::thread;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use scope::{ProfileFuture, Region, profile};
use tokio::runtime::{Builder, Runtime};
use tokio::task::yield_now;

use crate::support::{Turn, record};

fn runtime() -> Runtime {
    Builder::new_multi_thread()
        .worker_threads(4)
        .enable_time()
        .build()
        .unwrap()
}

fn poll<F: Future + ?Sized>(future: &mut Pin<Box<F>>) -> Poll<F::Output> {
    future
        .as_mut()
        .poll(&mut Context::from_waker(Waker::noop()))
}

#[profile(name = "leaf")]
fn leaf() {}

#[profile(name = "inner")]
async fn inner() {
    yield_now().await;
    leaf();
}

#[profile(name = "outer")]
async fn outer() {
    inner().await;
    inner().await;
}

#[test]
fn tasks_that_share_threads_still_nest() {
    let trace = record(|| {
        let runtime = runtime();
        let tasks: Vec<_> = (0..100).map(|_| runtime.spawn(outer())).collect();
        for task in tasks {
            runtime.block_on(task).unwrap();
        }
    });
    assert_eq!(
        trace.tree(),
        [
            "outer x300",
            "outer > inner x400",
            "outer > inner > leaf x200"
        ]
    );
    assert_eq!(trace.invocations("outer").count, 100);
    assert_eq!(trace.invocations("inner").count, 200);
    assert_eq!(trace.invocations("inner").cancelled, 0);
}

#[test]
fn waiting_counts_as_wall_time_and_not_as_work() {
    const WAIT: Duration = Duration::from_millis(30);
    let mut elapsed = Duration::ZERO;
    let trace = record(|| {
        let mut future = Box::pin(inner());
        thread::sleep(WAIT);
        let first_poll = Instant::now();
        assert!(poll(&mut future).is_pending());
        thread::sleep(WAIT);
        assert!(poll(&mut future).is_ready());
        elapsed = first_poll.elapsed();
        thread::sleep(WAIT);
    });
    let work: i64 = trace
        .calls_of("inner")
        .map(|call| call.end - call.start)
        .sum();
    let wall = trace.invocations("inner").wall_ns;
    let slack = 1_000_000;
    assert!(
        wall - work > WAIT.as_nanos() as i64 - slack,
        "{wall} {work}"
    );
    assert!(
        wall < elapsed.as_nanos() as i64 + slack,
        "{wall} {elapsed:?}"
    );
}

#[test]
fn each_poll_belongs_to_the_thread_that_ran_it() {
    let trace = record(|| {
        let mut future = Box::pin(yield_now().profiled(Region::new("moved")));
        assert!(poll(&mut future).is_pending());
        assert!(
            thread::spawn(move || poll(&mut future))
                .join()
                .unwrap()
                .is_ready()
        );
    });
    assert_eq!(
        trace
            .calls_of("moved")
            .map(|call| call.thread)
            .collect::<Vec<_>>(),
        [0, 1]
    );
    assert_eq!(trace.invocations("moved").count, 1);
}

#[test]
fn a_future_dropped_after_a_poll_is_cancelled_and_one_never_polled_is_nothing() {
    let trace = record(|| {
        let region = Region::new("stuck");
        drop(pending::<()>().profiled(region));
        runtime().block_on(async {
            let stuck = pending::<()>().profiled(region);
            tokio::time::timeout(Duration::from_millis(1), stuck)
                .await
                .unwrap_err();
        });
        let fails = poll_fn(|_| -> Poll<()> { panic::resume_unwind(Box::new(())) });
        let mut fails = Box::pin(fails.profiled(region));
        assert!(panic::catch_unwind(AssertUnwindSafe(|| poll(&mut fails))).is_err());
    });
    let invocations = trace.invocations("stuck");
    assert_eq!((invocations.count, invocations.cancelled), (2, 2));
}

#[test]
fn a_future_that_spans_sessions_counts_from_its_first_poll_in_the_last() {
    let turn = Turn::take();
    let mut future = Box::pin(outer());
    turn.record(|_| assert!(poll(&mut future).is_pending()));
    thread::sleep(Duration::from_millis(20));
    let start = Instant::now();
    let trace = turn.record(|_| while poll(&mut future).is_pending() {});
    let invocations = trace.invocations("outer");
    assert_eq!(invocations.count, 1);
    assert!(invocations.wall_ns < start.elapsed().as_nanos() as i64);
}

#[async_trait]
trait Store: Sync {
    async fn get(&self, key: String) -> Result<Box<dyn Fn() -> usize + Send>, ()>;

    #[profile(name = "default")]
    async fn touch(&self) {
        yield_now().await;
    }
}

struct OnMethod;
struct Above(usize);
struct Below;

#[async_trait]
impl Store for OnMethod {
    #[profile]
    async fn get(&self, key: String) -> Result<Box<dyn Fn() -> usize + Send>, ()> {
        self.touch().await;
        Ok(Box::new(move || key.len()))
    }
}

#[profile]
#[async_trait]
impl Store for Above {
    async fn get(&self, _: String) -> Result<Box<dyn Fn() -> usize + Send>, ()> {
        self.touch().await;
        let length = self.0;
        Ok(Box::new(move || length))
    }
}

#[async_trait]
#[profile]
impl Store for Below {
    async fn get(&self, _key: String) -> Result<Box<dyn Fn() -> usize + Send>, ()> {
        self.touch().await;
        Ok(Box::new(|| 3))
    }
}

#[test]
fn async_trait_methods_record_their_polls_in_any_order_of_attributes() {
    let trace = record(|| {
        let runtime = runtime();
        for store in [&OnMethod as &dyn Store, &Above(3), &Below] {
            let task = runtime.spawn(store.get("key".into()));
            assert_eq!(runtime.block_on(task).unwrap().unwrap()(), 3);
        }
    });
    let names =
        ["Above", "Below", "OnMethod"].map(|t| format!("<annotate::futures::{t} as Store>::get"));
    let expected = names
        .each_ref()
        .map(|name| [format!("{name} x2"), format!("{name} > default x2")]);
    assert_eq!(trace.tree(), expected.concat());
    for name in &names {
        assert_eq!(trace.invocations(name).count, 1);
        assert!(
            trace.region(name).locations[0].end_line.is_some(),
            "{:?}",
            trace.locations(name)
        );
    }
}
