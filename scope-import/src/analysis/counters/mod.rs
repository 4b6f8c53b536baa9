//! The one definition of the figures that come from counters.
//!
//! A profile holds each call path's own counts. A total is the sum of those on the path and below
//! it, so children fit in their parent, also where other threads ran them. Like the number of
//! calls, a count adds up a rank's threads, and is a mean over the ranks.
//!
//! A call can lack its counts: it is open, a window cuts it, or the counters were off. Nothing is
//! estimated for it. The figures that it is part of are marked as lower bounds instead.

mod columns;
mod ratios;
mod sums;

pub(crate) use columns::{Cell, CounterColumns};
pub(crate) use sums::{Count, Counted, Counters, Pair, rekeyed};
