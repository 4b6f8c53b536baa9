//! What any thread may have to know of a span: where it was last entered, and how it has lived.
//!
//! The registry's extensions would cost each span an allocation and each entry a lock. So a span
//! takes a slot of the layer's own, and is left to the registry only if its slot is taken.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicI64, AtomicU32, AtomicU64};

use scope_core::Parent;
use scope_core::record::thread;
use scope_trace::side::FutureEnd;
use tracing::Subscriber;
use tracing::span::Id;
use tracing_subscriber::layer::Context;
use tracing_subscriber::registry::LookupSpan;

const SLOT_BITS: u32 = 10;

/// Threads that are in one span at once overwrite each other here, which only makes a child of it
/// choose among its calls.
#[derive(Default)]
pub(super) struct Life {
    /// The id of its explicit parent, or 0.
    parent: AtomicU64,
    /// The words of the [`Parent`] that its latest entry is. The first is the session's epoch.
    entry: [AtomicU64; 4],
    /// When it was first entered in that session, and last left after another entry, or else 0.
    first_ns: AtomicI64,
    last_ns: AtomicI64,
    region: AtomicU32,
}

impl Life {
    pub(super) fn parent(&self) -> Option<Id> {
        let id = self.parent.load(Relaxed);
        (id != 0).then(|| Id::from_u64(id))
    }

    pub(super) fn latest_entry(&self) -> Parent {
        Parent::from_words(self.entry.each_ref().map(|word| word.load(Relaxed)))
    }

    pub(super) fn set_entry(&self, entry: Parent) {
        for (place, word) in self.entry.iter().zip(entry.words()) {
            place.store(word, Relaxed);
        }
    }

    /// Returns whether it had been entered before.
    #[inline]
    pub(super) fn enter(&self, region: u32, entry: Parent) -> bool {
        let is_again = self.entry[0].load(Relaxed) == entry.epoch();
        if !is_again {
            self.first_ns.store(entry.time(), Relaxed);
            self.last_ns.store(0, Relaxed);
            self.region.store(region, Relaxed);
        }
        self.set_entry(entry);
        is_again
    }

    pub(super) fn leave_again(&self) {
        self.last_ns.store(thread::now_in_order(), Relaxed);
    }

    /// A future enters its span at each poll and when it is dropped, and nothing else tells of it.
    #[inline]
    fn end(&self) {
        let time = self.last_ns.load(Relaxed);
        if time != 0 && self.entry[0].load(Relaxed) == thread::epoch() {
            thread::side(&FutureEnd {
                region: self.region.load(Relaxed),
                time,
                wall_ns: time - self.first_ns.load(Relaxed),
                cancelled: false,
            });
        }
    }
}

/// Its own cache lines keep threads out of each other's way.
#[derive(Default)]
#[repr(align(128))]
struct Slot {
    /// The id of the span that has it, or 0.
    span: AtomicU64,
    life: Life,
}

pub(super) struct Lives(Box<[Slot]>);

impl Lives {
    pub(super) fn new() -> Self {
        let slots = if cfg!(scope_off) { 0 } else { 1 << SLOT_BITS };
        Self((0..slots).map(|_| Slot::default()).collect())
    }

    #[inline]
    fn slot(&self, span: &Id) -> &Slot {
        // An id's highest bits count how often it was used, and would walk through all the slots.
        let mixed = (span.into_u64() << 13).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        &self.0[(mixed >> (64 - SLOT_BITS)) as usize]
    }

    #[inline]
    pub(super) fn begin<S>(&self, span: &Id, parent: Option<&Id>, context: &Context<'_, S>)
    where
        S: Subscriber + for<'a> LookupSpan<'a>,
    {
        let (slot, parent) = (self.slot(span), parent.map_or(0, Id::into_u64));
        let taken = (slot.span).compare_exchange(0, span.into_u64(), Acquire, Relaxed);
        if taken.is_ok() {
            slot.life.parent.store(parent, Relaxed);
            slot.life.entry[0].store(0, Relaxed);
            slot.life.last_ns.store(0, Relaxed);
        } else {
            leave_to_registry(span, parent, context);
        }
    }

    #[inline]
    pub(super) fn with<S, T>(
        &self,
        span: &Id,
        context: &Context<'_, S>,
        work: impl FnOnce(&Life) -> T,
    ) -> Option<T>
    where
        S: Subscriber + for<'a> LookupSpan<'a>,
    {
        let slot = self.slot(span);
        if slot.span.load(Relaxed) == span.into_u64() {
            return Some(work(&slot.life));
        }
        in_registry(span, context, work)
    }

    #[inline]
    pub(super) fn end<S>(&self, span: &Id, context: &Context<'_, S>)
    where
        S: Subscriber + for<'a> LookupSpan<'a>,
    {
        let slot = self.slot(span);
        if slot.span.load(Relaxed) == span.into_u64() {
            slot.life.end();
            slot.span.store(0, Release);
        } else {
            in_registry(span, context, Life::end);
        }
    }
}

#[cold]
fn leave_to_registry<S>(span: &Id, parent: u64, context: &Context<'_, S>)
where
    S: Subscriber + for<'a> LookupSpan<'a>,
{
    if let Some(span) = context.span(span) {
        span.extensions_mut().replace(Life {
            parent: parent.into(),
            ..Life::default()
        });
    }
}

#[cold]
fn in_registry<S, T>(
    span: &Id,
    context: &Context<'_, S>,
    work: impl FnOnce(&Life) -> T,
) -> Option<T>
where
    S: Subscriber + for<'a> LookupSpan<'a>,
{
    context.span(span)?.extensions().get().map(work)
}
