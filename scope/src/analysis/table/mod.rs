//! The layout that `inspect` and the timer table share.
