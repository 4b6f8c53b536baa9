//! What the annotations expand to.

pub(crate) mod api {}

/// What the macros refer to.
pub mod private {}

/// This thread has started a session.
pub(crate) fn session_started() {}

/// This thread is about to finish the session.
pub(crate) fn session_finishing() {}
