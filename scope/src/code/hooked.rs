//! What the compilers' hooks and the session tell each other.

use std::sync::OnceLock;

use scope_core::Region;

/// A function that calls a compiler's hook.
#[derive(Clone, Copy, Debug)]
pub struct Hooked {
    /// Nothing if its time is left to its callers.
    pub region: Option<Region>,
    /// Whether its recording may stop once it proves too short to time.
    pub may_throttle: bool,
    /// What `__cxa_atexit` knows its library by, if it is in one that says so.
    pub library: Option<usize>,
}

static END_CALLS: OnceLock<fn()> = OnceLock::new();

/// Has `end_calls` run on a thread that is about to finish a session.
pub fn before_finish(end_calls: fn()) {
    let _ = END_CALLS.set(end_calls);
}

/// A program may well finish, or `stop`, from inside instrumented procedures. Those end with it.
pub(crate) fn end_calls() {
    END_CALLS.get().inspect(|end_calls| end_calls());
}
