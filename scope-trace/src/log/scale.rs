//! What the ticks in a log mean.

/// Converts ticks since an anchor to nanoseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Scale {
    /// The time at tick 0.
    pub origin_ns: i64,
    /// Nanoseconds per tick, with 24 fractional bits.
    pub rate: u32,
}

impl Scale {
    const FRACTION_BITS: u32 = 24;
    /// The rate of one nanosecond a tick.
    pub const ONE: f64 = (1u32 << Self::FRACTION_BITS) as f64;

    /// Whether `rate` fits, and a window of such ticks fits in 32 bits.
    pub fn holds(rate: f64) -> bool {
        (0.01..200.0).contains(&rate)
    }

    /// The time at `ticks`.
    #[inline]
    pub fn ns(self, ticks: u32) -> i64 {
        let elapsed = (u64::from(ticks) * u64::from(self.rate)) >> Self::FRACTION_BITS;
        self.origin_ns.wrapping_add(elapsed as i64)
    }
}
