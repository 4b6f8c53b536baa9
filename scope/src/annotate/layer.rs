//! `tracing` spans as regions.

use std::cell::RefCell;
use std::ptr;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxHashMap;
use tracing::span::Id;
use tracing::{Metadata, Subscriber};
use tracing_subscriber::layer::{Context, Layer};
use tracing_subscriber::registry::LookupSpan;

use crate::record::thread;
use crate::trace::Location;
use crate::{Guard, Region};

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
    /// Span ids are unique only within a subscriber.
    id: u64,
}

#[derive(Default)]
struct Spans {
    /// By the address of a call site's metadata. A table for each thread needs no lock.
    regions: FxHashMap<usize, Region>,
    /// The spans that this thread is in, innermost last.
    entered: Vec<Entered>,
}

struct Entered {
    layer: u64,
    span: Id,
    _guard: Guard,
}

/// Does nothing if the thread is ending, or if a traced allocator has re-entered the layer.
#[inline]
fn with_spans(work: impl FnOnce(&mut Spans)) {
    thread_local!(static SPANS: RefCell<Spans> = RefCell::default());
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
        let region = Region::described(|| {
            (
                metadata.name(),
                metadata
                    .file()
                    .map(|file| Location::new(file, metadata.line())),
            )
        })?;
        if self.regions.try_reserve(1).is_ok() {
            self.regions.insert(address, region);
        }
        Some(region)
    }
}

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for SpanLayer {
    fn on_enter(&self, span: &Id, context: Context<'_, S>) {
        if thread::epoch() != 0
            && let Some(metadata) = context.metadata(span)
        {
            with_spans(|spans| {
                if let Some(region) = spans.region(metadata)
                    && spans.entered.try_reserve(1).is_ok()
                {
                    let (layer, span) = (self.id, span.clone());
                    spans.entered.push(Entered {
                        layer,
                        span,
                        _guard: region.enter(),
                    });
                }
            });
        }
    }

    fn on_exit(&self, span: &Id, _: Context<'_, S>) {
        if cfg!(scope_off) {
            return;
        }
        with_spans(|Spans { entered, .. }| {
            match entered
                .iter()
                .rposition(|it| it.span == *span && it.layer == self.id)
            {
                Some(index) if index + 1 == entered.len() => drop(entered.pop()),
                Some(index) => drop(entered.remove(index)),
                None => {}
            }
        });
    }
}
