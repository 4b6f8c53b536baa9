//! `tracing` spans as regions.

use std::fs::File;
use std::sync::Arc;
use std::thread;

use scope::{profile, region};
use scope_tests::Scratch;
use tracing::subscriber::with_default;
use tracing::{Dispatch, Instrument, debug_span, dispatcher, info, info_span};
use tracing_subscriber::filter::LevelFilter;
use tracing_subscriber::prelude::*;
use tracing_subscriber::{fmt, registry};

use crate::parents::tree;
use crate::support::{Trace, Turn, record};

fn record_spans(work: impl FnOnce()) -> Trace {
    record(|| with_default(registry().with(scope::layer()), work))
}

#[test]
fn spans_nest_with_regions_and_keep_their_file_and_line() {
    const TOP: u32 = line!();
    #[tracing::instrument]
    fn library(n: u8) {
        region!("ours");
    }
    #[profile(name = "driver")]
    fn driver() {
        library(1);
        library(2);
    }
    let trace = record_spans(driver);
    assert_eq!(
        trace.tree(),
        [
            "driver x1",
            "driver > library x2",
            "driver > library > ours x2"
        ]
    );
    assert_eq!(
        trace.locations("library"),
        [format!("{}:{}", file!(), TOP + 1)]
    );
}

#[test]
fn profile_and_instrument_share_an_async_fn_in_either_order() {
    #[profile(name = "ours")]
    #[tracing::instrument(name = "theirs", fields(next = n + 1))]
    async fn above(n: u8, _unused: u8) -> u8 {
        n
    }
    #[tracing::instrument(name = "theirs", fields(next = n + 1))]
    #[profile(name = "ours")]
    async fn below(n: u8) -> u8 {
        n
    }
    let trace = record_spans(|| {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .build()
            .unwrap();
        assert_eq!(
            runtime.block_on(above(1, 0)) + runtime.block_on(below(2)),
            3
        );
    });
    assert_eq!(trace.invocations("ours").count, 2);
    // tracing enters a span once to poll its future, and once to drop it.
    assert_eq!(trace.calls_of("theirs").count(), 4);
}

#[test]
fn each_entry_of_a_span_is_a_call_on_the_thread_that_entered() {
    let trace = record_spans(|| {
        let span = info_span!("shared");
        let _never_entered = info_span!("idle");
        span.in_scope(|| span.in_scope(|| ()));
        thread::spawn(move || span.in_scope(|| ())).join().unwrap();
    });
    assert_eq!(trace.tree(), ["shared x2", "shared > shared x1"]);
    assert_eq!(trace.extras.threads.len(), 2);
}

#[test]
fn spans_left_out_of_order_keep_their_own_times() {
    let trace = record_spans(|| {
        let (a, b) = (info_span!("a").entered(), info_span!("b").entered());
        drop(a);
        drop(b);
    });
    let (a, b) = (trace.only("a"), trace.only("b"));
    assert!([a.start, b.start, a.end, b.end].is_sorted());
}

#[test]
fn many_call_sites_each_keep_their_name() {
    macro_rules! visit {
        ($($name:literal)*) => { [$({ info_span!($name).in_scope(|| ()); $name }),*] };
    }
    let mut names = Vec::new();
    let trace = record_spans(|| {
        for _ in 0..2 {
            names.extend(visit!("a" "b" "c" "d" "e" "f" "g" "h" "i" "j" "k" "l" "m" "n" "o" "p"));
        }
    });
    assert_eq!(trace.names(), names);
}

#[test]
fn a_span_entered_before_the_session_ends_no_call_of_it() {
    let turn = Turn::take();
    with_default(registry().with(scope::layer()), || {
        let span = info_span!("span");
        let early = span.enter();
        let trace = turn.record(|_| {
            region!("span");
            span.in_scope(|| ());
            drop(early);
            region!("after");
        });
        assert_eq!(
            trace.tree(),
            ["span x1", "span > after x1", "span > span x1"]
        );
    });
}

#[test]
fn two_subscribers_with_the_same_span_ids_stay_apart() {
    let trace = record(|| {
        let [one, two] = [(); 2].map(|()| Dispatch::new(registry().with(scope::layer())));
        let a = dispatcher::with_default(&one, || info_span!("a"));
        let b = dispatcher::with_default(&two, || info_span!("b"));
        assert_eq!(a.id(), b.id());
        let (a, b) = (a.enter(), b.enter());
        drop(a);
        drop(b);
    });
    assert!(trace.only("a").end < trace.only("b").end);
}

#[test]
fn an_instrumented_future_is_recorded_while_it_is_polled() {
    let trace = record_spans(|| {
        let work = async {
            tokio::task::yield_now().await;
            region!("resumed");
        };
        let runtime = tokio::runtime::Builder::new_current_thread()
            .build()
            .unwrap();
        runtime.block_on(work.instrument(info_span!("task")));
    });
    // tracing enters the span for both polls, and once more to drop the future.
    assert_eq!(trace.tree(), ["task x3", "task > resumed x1"]);
}

#[test]
fn filters_apply_to_this_layer_and_to_fmt_separately() {
    let run = |ours: LevelFilter, theirs: LevelFilter| {
        let scratch = Scratch::new();
        let log = Arc::new(File::create(scratch.join("log")).unwrap());
        let subscriber = registry()
            .with(fmt::layer().with_writer(log).with_filter(theirs))
            .with(scope::layer().with_filter(ours));
        let work =
            || info_span!("coarse").in_scope(|| debug_span!("fine").in_scope(|| info!("hello")));
        let trace = record(|| with_default(subscriber, work));
        (
            trace.tree(),
            std::fs::read_to_string(scratch.join("log")).unwrap(),
        )
    };

    let (tree, log) = run(LevelFilter::INFO, LevelFilter::DEBUG);
    assert_eq!(tree, ["coarse x1"]);
    assert!(log.contains("fine") && log.contains("hello"), "{log}");

    let (tree, log) = run(LevelFilter::DEBUG, LevelFilter::INFO);
    assert_eq!(tree, ["coarse x1", "coarse > fine x1"]);
    assert!(!log.contains("fine") && log.contains("hello"), "{log}");
}

#[test]
fn a_span_nests_in_its_explicit_parent_on_any_thread_and_at_any_time() {
    let children = |parent: &tracing::Span, dispatch: &Dispatch| {
        let child = || info_span!(parent: parent, "child").in_scope(|| ());
        thread::scope(|threads| _ = threads.spawn(|| dispatcher::with_default(dispatch, child)));
    };
    let tree = tree(|| {
        let dispatch = Dispatch::new(registry().with(scope::layer()));
        dispatcher::with_default(&dispatch, || {
            let open = info_span!("open");
            open.in_scope(|| info_span!("other").in_scope(|| children(&open, &dispatch)));
            // These take more slots than the layer has.
            let left = Vec::from_iter((0..3000).map(|_| info_span!("left")));
            left.iter().for_each(|span| span.in_scope(|| ()));
            let _elsewhere = info_span!("elsewhere").entered();
            left.iter()
                .for_each(|span| info_span!(parent: span, "child").in_scope(|| ()));
        });
    });
    let expected = [
        "elsewhere x1",
        "left x3000",
        "left > child x3000",
        "open x1",
        "open > child x1",
        "open > other x1",
    ];
    assert_eq!(tree, expected);
}

#[test]
fn an_async_span_has_its_wall_time_and_a_plain_one_is_no_future() {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build();
    let trace = record_spans(|| {
        info_span!("plain").in_scope(|| ());
        let nap = async { tokio::time::sleep(std::time::Duration::from_millis(20)).await };
        runtime.unwrap().block_on(nap.instrument(info_span!("nap")));
    });
    assert_eq!(trace.extras.totals.invocations.len(), 1);
    let nap = trace.invocations("nap");
    assert!(nap.count == 1 && nap.wall_ns >= 20_000_000, "{nap:?}");
}

mod solver {
    #[tracing::instrument]
    pub fn run() {}
}

mod output {
    #[tracing::instrument]
    pub fn run() {}
}

#[test]
fn qualified_names_keep_the_spans_of_two_modules_apart() {
    let both = || [solver::run, output::run].iter().for_each(|run| run());
    let trace = record(|| with_default(registry().with(scope::qualified_layer()), both));
    let expected = ["output", "solver"].map(|it| format!("{}::{it}::run x1", module_path!()));
    assert_eq!(trace.tree(), expected);
    assert_eq!(record_spans(both).tree(), ["run x2"]);
}

#[test]
fn a_name_that_two_modules_use_gets_one_warning() {
    let mut again = scope_tests::command(std::env::current_exe().unwrap());
    let again = again.args(["--nocapture", "qualified_names_keep"]);
    let stderr = scope_tests::Run::succeeds(again).stderr;
    assert_eq!(stderr.lines().count(), 1, "{stderr}");
    for words in ["layer::solver (", "layer::output (", "qualified_layer()"] {
        assert!(stderr.contains(words), "{stderr}");
    }
}
