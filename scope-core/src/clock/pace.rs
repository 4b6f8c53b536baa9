//! Keeps a thread's ticks tied to the system's clock.
//!
//! Ticks count from the thread's latest anchor, at the rate measured since the one before, for a
//! window of at most 10 ms; the first event after that takes a new anchor. So a timestamp
//! depends only on what precedes it in the log and never changes, an idle thread cannot drift,
//! and a counter that jumps is corrected at once.

use scope_trace::log::Scale;

use super::source::{Anchor, Clock};

const SHORTEST_WINDOW_NS: f64 = 1e6;
const LONGEST_WINDOW_NS: f64 = 1e7;
/// The error to allow by the end of a window, should the rate change again as it just did.
const TOLERANCE_NS: f64 = 300.0;

/// The ticks `base..base + length`, and what they mean.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Window {
    pub(crate) base: u64,
    pub(crate) length: u64,
    pub(crate) scale: Scale,
}

/// One thread's running estimate of the counter's rate.
#[derive(Debug)]
pub(crate) struct Pace {
    clock: &'static Clock,
    reference: Option<Anchor>,
    rate: f64,
    window_ns: f64,
}

impl Pace {
    pub(crate) fn new(clock: &'static Clock) -> Self {
        Self {
            clock,
            reference: None,
            rate: clock.nominal_rate(),
            window_ns: SHORTEST_WINDOW_NS,
        }
    }

    /// A window that begins now, once the work of anchoring is done.
    pub(crate) fn window_from_now(&mut self) -> Window {
        let anchor = self.anchor();
        let tick = self.clock.tick();
        self.window(tick, anchor.ns + self.span_ns(anchor.tick, tick))
    }

    /// A window that begins at `tick`, which was read a moment ago.
    pub(crate) fn window_from(&mut self, tick: u64) -> Window {
        let anchor = self.anchor();
        self.window(tick, anchor.ns - self.span_ns(tick, anchor.tick))
    }

    fn span_ns(&self, from: u64, to: u64) -> i64 {
        (to.saturating_sub(from) as f64 * self.rate) as i64
    }

    fn window(&self, base: u64, origin_ns: i64) -> Window {
        let scale = Scale {
            origin_ns,
            rate: (self.rate * Scale::ONE).round() as u32,
        };
        Window {
            base,
            length: (self.window_ns / self.rate) as u64,
            scale,
        }
    }

    /// Takes an anchor, and learns from it if the last one is far enough back.
    fn anchor(&mut self) -> Anchor {
        let anchor = self.clock.anchor();
        let reference = *self.reference.get_or_insert(anchor);
        let baseline_ns = (anchor.ns - reference.ns) as f64;
        if baseline_ns < self.window_ns / 2.0 {
            return anchor;
        }
        let measured = baseline_ns / anchor.tick.wrapping_sub(reference.tick).max(1) as f64;
        let change = (measured / self.rate - 1.0).abs();
        // A time daemon slews the clock by less than this. More means that the counter jumped.
        if (measured / self.clock.nominal_rate() - 1.0).abs() < 0.1 {
            self.rate = measured;
        }
        let trusted_ns = (2.0 * baseline_ns).min(TOLERANCE_NS / change.max(f64::EPSILON));
        self.window_ns = trusted_ns.clamp(SHORTEST_WINDOW_NS, LONGEST_WINDOW_NS);
        self.reference = Some(anchor);
        anchor
    }
}
