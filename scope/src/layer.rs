//! `tracing` spans as regions.

use std::cell::{Cell, RefCell};
use std::ptr;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxHashMap;
use tracing::span::{Attributes, Id};
use tracing::{Metadata, Subscriber};
use tracing_subscriber::layer::{Context, Layer};
use tracing_subscriber::registry::LookupSpan;

use scope_core::live::region_described;
use scope_core::record::thread;
use scope_core::{Guard, Region};
use scope_trace::Location;

/// A `tracing` layer that records each entry of a span as a call of the region of the span's name.
///
/// Spans nest with all other regions and keep their file and line. Fields and events are not
/// recorded.
///
/// ```
/// use tracing_subscriber::filter::LevelFilter;
/// use tracing_subscriber::prelude::*;
///
/// tracing_subscriber::registry()
///     .with(tracing_subscriber::fmt::layer().with_filter(LevelFilter::WARN))
///     .with(scope::layer().with_filter(LevelFilter::DEBUG))
///     .init();
/// ```
#[must_use]
pub fn layer<S>() -> impl Layer<S> + Send + Sync
where
    S: Subscriber + for<'a> LookupSpan<'a>,
{
    static LAYERS: AtomicU64 = AtomicU64::new(0);
    SpanLayer {
        id: LAYERS.fetch_add(1, Relaxed),
    }
}

struct SpanLayer {
    id: u64,
}

/// The ids of a layer and of a span, because a span's is unique only within its subscriber.
type SpanKey = (u64, u64);

#[derive(Default)]
struct Spans {
    /// By the address of a call site's metadata. A table for each thread needs no lock.
    regions: FxHashMap<usize, Region>,
    /// The spans that this thread is in, innermost last.
    entered: Vec<(SpanKey, Guard)>,
}

thread_local! {
    static SPANS: RefCell<Spans> = RefCell::default();
    /// The span that this thread made last, which is usually the next that it enters. Asking the
    /// registry for its metadata would take two atomic exchanges. A registry gives each thread ids
    /// of its own, so this is overwritten before the id can mean another span.
    static NEWEST: Cell<Option<(SpanKey, &'static Metadata<'static>)>> = const { Cell::new(None) };
}

/// Does nothing if the thread is ending, or if a traced allocator has re-entered the layer.
#[inline]
fn with_spans(work: impl FnOnce(&mut Spans)) {
    let _ = SPANS.try_with(|spans| spans.try_borrow_mut().map(|mut spans| work(&mut spans)));
}

impl Spans {
    #[inline]
    fn region(&mut self, metadata: &'static Metadata<'static>) -> Option<Region> {
        let address = ptr::from_ref(metadata).addr();
        self.regions
            .get(&address)
            .copied()
            .or_else(|| self.register(address, metadata))
    }

    #[cold]
    fn register(&mut self, address: usize, metadata: &Metadata<'_>) -> Option<Region> {
        let region = region_described(|| {
            (
                metadata.name(),
                metadata
                    .file()
                    .map(|file| Location::new(file, metadata.line())),
            )
        })
        .map(Region::from_id)?;
        if self.regions.try_reserve(1).is_ok() {
            self.regions.insert(address, region);
        }
        Some(region)
    }
}

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for SpanLayer {
    #[inline]
    fn on_new_span(&self, attributes: &Attributes<'_>, span: &Id, _: Context<'_, S>) {
        if !cfg!(scope_off) {
            NEWEST.set(Some(((self.id, span.into_u64()), attributes.metadata())));
        }
    }

    #[inline]
    fn on_enter(&self, span: &Id, context: Context<'_, S>) {
        if thread::epoch() == 0 {
            return;
        }
        let key = (self.id, span.into_u64());
        let metadata = match NEWEST.get() {
            Some((newest, metadata)) if newest == key => Some(metadata),
            _ => context.metadata(span),
        };
        with_spans(|spans| {
            if let Some(region) = metadata.and_then(|metadata| spans.region(metadata))
                && spans.entered.try_reserve(1).is_ok()
            {
                spans.entered.push((key, region.enter()));
            }
        });
    }

    #[inline]
    fn on_exit(&self, span: &Id, _: Context<'_, S>) {
        if cfg!(scope_off) {
            return;
        }
        let key = (self.id, span.into_u64());
        with_spans(|Spans { entered, .. }| {
            if entered.pop_if(|(innermost, _)| *innermost == key).is_none()
                && let Some(index) = entered.iter().rposition(|(outer, _)| *outer == key)
            {
                drop(entered.remove(index));
            }
        });
    }
}
