//! How MPI names its communicators and requests to the tracker.

/// An MPI handle of the C binding, as a number.
pub type Handle = u64;
