//! `tracing` spans as regions.

mod lives;
mod names;

use std::cell::{Cell, RefCell};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use scope_core::record::{raw, thread};
use scope_core::{Adoption, Parent};
use tracing::span::{Attributes, Id};
use tracing::{Metadata, Subscriber};
use tracing_subscriber::layer::{Context, Layer};
use tracing_subscriber::registry::LookupSpan;

use self::lives::{Life, Lives};
use self::names::{Naming, Regions};

/// A `tracing` layer that records each entry of a span as a call of the region of the span's name.
///
/// Spans nest with all other regions and keep their file and line. One with an explicit parent
/// nests in that, whichever thread enters it. Fields and events are not recorded.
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
    SpanLayer::new(Naming::Plain)
}

/// As [`layer`], but a region is named with its span's module, such as `solver::run`.
///
/// ```
/// use tracing_subscriber::prelude::*;
///
/// tracing_subscriber::registry().with(scope::qualified_layer()).init();
/// ```
#[must_use]
pub fn qualified_layer<S>() -> impl Layer<S> + Send + Sync
where
    S: Subscriber + for<'a> LookupSpan<'a>,
{
    SpanLayer::new(Naming::Qualified)
}

struct SpanLayer {
    id: u64,
    naming: Naming,
    lives: Lives,
    /// Until a span has had an explicit parent, entries leave no record by which to find them.
    has_children: AtomicBool,
}

/// The ids of a layer and of a span, because a span's is unique only within its subscriber.
type SpanKey = (u64, u64);

#[derive(Default)]
struct Spans {
    regions: Regions,
    /// The spans that this thread is in, innermost last.
    entered: Vec<Entry>,
}

/// One stay in a span. Its call ends when this is dropped, and then its adoption.
struct Entry {
    key: SpanKey,
    /// The session that recorded the call, or 0 if none did.
    epoch: u64,
    region: u32,
    is_again: bool,
    _adoption: Option<Adoption>,
}

impl Drop for Entry {
    #[inline(always)]
    fn drop(&mut self) {
        if self.epoch != 0 {
            thread::exit(self.epoch, self.region);
        }
    }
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

impl SpanLayer {
    fn new(naming: Naming) -> Self {
        static LAYERS: AtomicU64 = AtomicU64::new(0);
        Self {
            id: LAYERS.fetch_add(1, Relaxed),
            naming,
            lives: Lives::new(),
            has_children: AtomicBool::new(false),
        }
    }

    #[inline]
    fn key(&self, span: &Id) -> SpanKey {
        (self.id, span.into_u64())
    }

    fn is_innermost(&self, span: &Id, entered: &[Entry]) -> bool {
        entered.last().is_some_and(|it| it.key == self.key(span))
    }

    /// Has this thread work for the explicit parent of `span`, unless it is in that anyway.
    #[inline(never)]
    fn adopt_parent<S>(
        &self,
        span: &Id,
        entered: &[Entry],
        context: &Context<'_, S>,
    ) -> Option<Adoption>
    where
        S: Subscriber + for<'a> LookupSpan<'a>,
    {
        let parent = self.lives.with(span, context, Life::parent)??;
        let parent = Some(parent).filter(|parent| !self.is_innermost(parent, entered))?;
        (self.lives.with(&parent, context, Life::latest_entry)).map(Parent::adopt)
    }

    /// Lets the first child find its parent, even if that has been left by the time that it runs.
    #[cold]
    fn meet_first_child<S>(&self, parent: &Id, context: &Context<'_, S>)
    where
        S: Subscriber + for<'a> LookupSpan<'a>,
    {
        self.has_children.store(true, Relaxed);
        with_spans(|spans| {
            if self.is_innermost(parent, &spans.entered) {
                (self.lives).with(parent, context, |life| life.set_entry(Parent::current()));
            }
        });
    }
}

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for SpanLayer {
    #[inline]
    fn on_new_span(&self, attributes: &Attributes<'_>, span: &Id, context: Context<'_, S>) {
        if cfg!(scope_off) {
            return;
        }
        NEWEST.set(Some((self.key(span), attributes.metadata())));
        self.lives.begin(span, attributes.parent(), &context);
        if let Some(parent) = attributes.parent()
            && !self.has_children.load(Relaxed)
        {
            self.meet_first_child(parent, &context);
        }
    }

    #[inline]
    fn on_enter(&self, span: &Id, context: Context<'_, S>) {
        let epoch = thread::epoch();
        if epoch == 0 {
            return;
        }
        let key = self.key(span);
        let metadata = match NEWEST.get() {
            Some((newest, metadata)) if newest == key => Some(metadata),
            _ => context.metadata(span),
        };
        with_spans(|Spans { regions, entered }| {
            let region = metadata.and_then(|metadata| regions.get(metadata, self.naming));
            let Some(region) = region.filter(|_| entered.try_reserve(1).is_ok()) else {
                return;
            };
            let (region, has_children) = (region.id(), self.has_children.load(Relaxed));
            let adoption = has_children.then(|| self.adopt_parent(span, entered, &context));
            let tick = raw::enter(epoch, region);
            let is_again = tick.and_then(|tick| {
                let entry = Parent::while_open(epoch, raw::time_of(tick));
                let entry = if has_children {
                    entry.recorded()
                } else {
                    entry
                };
                (self.lives).with(span, &context, |life| life.enter(region, entry))
            });
            entered.push(Entry {
                key,
                epoch: tick.map_or(0, |_| epoch),
                region,
                is_again: is_again == Some(true),
                _adoption: adoption.flatten(),
            });
        });
    }

    #[inline]
    fn on_exit(&self, span: &Id, context: Context<'_, S>) {
        if cfg!(scope_off) {
            return;
        }
        let key = self.key(span);
        with_spans(|Spans { entered, .. }| {
            let entry = entered
                .pop_if(|innermost| innermost.key == key)
                .or_else(|| {
                    let index = entered.iter().rposition(|outer| outer.key == key)?;
                    Some(entered.remove(index))
                });
            if entry.is_some_and(|entry| entry.is_again) {
                self.lives.with(span, &context, Life::leave_again);
            }
        });
    }

    #[inline]
    fn on_close(&self, span: Id, context: Context<'_, S>) {
        if !cfg!(scope_off) {
            self.lives.end(&span, &context);
        }
    }
}
