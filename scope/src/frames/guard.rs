//! The guard that Rust holds a frame open with.

use super::open::{self, Which};

/// Begins a time step, which lasts until the guard is dropped.
///
/// A process has one open frame, so this ends any other. The frame gets the part of every
/// thread's calls that lies within it. Outside a session it does nothing.
///
/// ```
/// # fn solve() -> f64 { 0.0 }
/// for step in 0..100 {
///     let frame = scope::frame(step);
///     frame.set("residual", solve());
/// }
/// ```
#[inline]
pub fn frame(step: impl TryInto<i64>) -> Frame {
    Frame(open::begin_step(step.try_into().unwrap_or(i64::MAX)))
}

/// An open time step. See [`frame`].
///
/// Once another frame has begun or the session has finished, its methods do nothing.
///
/// ```
/// let frame = scope::frame(7);
/// scope::Region::new("solve").enter().stop();
/// frame.set_elapsed("solve_seconds");
/// frame.set("iterations", 12);
/// frame.end();
/// ```
#[derive(Debug)]
#[must_use = "the frame ends when it is dropped; bind it, as in `let frame = ...`"]
pub struct Frame(Which);

impl Frame {
    /// Sets a scalar. NaN and infinities are ignored.
    #[inline]
    pub fn set(&self, name: &str, value: impl Into<f64>) {
        self.0.set(name, value.into());
    }

    /// Sets a scalar to the seconds since the frame began.
    #[inline]
    pub fn set_elapsed(&self, name: &str) {
        self.0.set_elapsed(name);
    }

    /// Sets `model_heap_bytes` and `heap_secondary_bytes`, if memory samples are on.
    #[inline]
    pub fn set_heap(&self, model_bytes: usize, secondary_bytes: usize) {
        let signed = |bytes: usize| bytes.try_into().unwrap_or(i64::MAX);
        self.0.set_heap([model_bytes, secondary_bytes].map(signed));
    }

    /// Ends the frame here, instead of at the end of the block.
    #[inline]
    pub fn end(self) {}
}

impl Drop for Frame {
    #[inline]
    fn drop(&mut self) {
        self.0.end();
    }
}
