//! One batch of each profiler, used in its cheapest way and then checked to have recorded.

use std::hint::black_box;
use std::time::Duration;

use fastrace::collector::SpanContext;
use fastrace::local::{LocalCollector, LocalSpan};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::{Layer, Registry};

pub const PAIRS: usize = 1_000_000;

/// Records [`PAIRS`] calls and returns how long that took. Reading them back is not timed.
pub type Batch = fn() -> Duration;

fn time(pairs: usize, mut pair: impl FnMut()) -> Duration {
    let start = thread_time();
    for _ in 0..pairs {
        pair();
    }
    thread_time() - start
}

/// Counts page faults, but not the time that other programs had the processor.
fn thread_time() -> Duration {
    let mut now = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: `now` is valid for the call to write to.
    let status = unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &raw mut now) };
    assert_eq!(status, 0, "no clock for this thread");
    Duration::new(now.tv_sec as u64, now.tv_nsec as u32)
}

pub fn clock() -> Duration {
    let clock = quanta::Clock::new();
    time(PAIRS, || {
        black_box(clock.raw());
        black_box(clock.raw());
    })
}

fn in_session(batch: impl FnOnce() -> Duration) -> Duration {
    let directory = tempfile::tempdir().expect("a temporary directory");
    let session = scope::init(directory.path().join("peers")).expect("a session");
    let elapsed = batch();
    let calls = session.stats(scope::Region::new("pair")).calls;
    assert_eq!(calls, PAIRS as u64, "scope lost calls");
    elapsed
}

#[scope::profile(name = "pair")]
#[inline]
fn profiled() {
    black_box(());
}

pub fn scope_attribute() -> Duration {
    in_session(|| time(PAIRS, profiled))
}

pub fn scope_region() -> Duration {
    in_session(|| {
        time(PAIRS, || {
            scope::region!("pair");
        })
    })
}

pub fn scope_idle() -> Duration {
    time(PAIRS, profiled)
}

/// Only a viewer can read Tracy's events. Until one connects they stay in a queue, at two items
/// of 32 bytes a pair, so the check is that the queue grew by that much.
pub fn tracy() -> Duration {
    let _client = tracy_client::Client::start();
    // Its own threads are busy for a moment after the start.
    std::thread::sleep(Duration::from_millis(300));
    let before = resident_bytes();
    let elapsed = time(PAIRS, || drop(tracy_client::span!("pair")));
    let queued = resident_bytes().saturating_sub(before) / 64;
    assert!(
        queued >= PAIRS * 95 / 100,
        "tracy queued only {queued} pairs"
    );
    elapsed
}

fn resident_bytes() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").expect("Linux's /proc");
    let field = status
        .split_once("VmRSS:")
        .and_then(|(_, rest)| rest.split_whitespace().next());
    1024 * field
        .and_then(|kib| kib.parse::<usize>().ok())
        .expect("the resident size")
}

pub fn fastrace() -> Duration {
    // A collector silently drops what comes after its first 10,240 spans.
    const SPANS: usize = 10_000;
    let mut collected = Vec::new();
    let elapsed = time(PAIRS / SPANS, || {
        let collector = LocalCollector::start();
        for _ in 0..SPANS {
            drop(LocalSpan::enter_with_local_parent("pair"));
        }
        collected.push(collector.collect());
    });
    let records = collected
        .iter()
        .map(|spans| spans.to_span_records(SpanContext::random()).len());
    assert_eq!(records.sum::<usize>(), PAIRS, "fastrace lost spans");
    elapsed
}

pub fn puffin() -> Duration {
    puffin::set_scopes_on(true);
    let view = puffin::GlobalFrameView::default();
    let elapsed = {
        // An outermost scope takes a global lock when it ends; those inside it do not.
        puffin::profile_scope!("batch");
        time(PAIRS, || {
            puffin::profile_scope!("pair");
        })
    };
    puffin::GlobalProfiler::lock().new_frame();
    let frame = view.lock().latest_frame().expect("puffin made no frame");
    assert_eq!(frame.meta().num_scopes, PAIRS + 1, "puffin lost scopes");
    elapsed
}

fn spans(layer: impl Layer<Registry> + Send + Sync) -> Duration {
    let subscriber = Registry::default().with(layer);
    tracing::subscriber::set_global_default(subscriber).expect("the first subscriber");
    assert!(
        !tracing::info_span!("probe").is_disabled(),
        "tracing makes no spans"
    );
    time(PAIRS, || drop(tracing::info_span!("pair").entered()))
}

pub fn empty_layer() -> Duration {
    struct Empty;
    impl Layer<Registry> for Empty {}
    spans(Empty)
}

pub fn scope_layer() -> Duration {
    in_session(|| spans(scope::layer()))
}
