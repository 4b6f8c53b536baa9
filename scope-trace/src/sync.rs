//! The primitives that writers and readers of a log share, or loom's models of them.

use std::sync::{LockResult, PoisonError};
#[cfg(not(scope_loom))]
pub use std::sync::{Mutex, RwLock, atomic::AtomicU64};

#[cfg(scope_loom)]
pub use loom::sync::{Mutex, RwLock, atomic::AtomicU64};

/// Takes a lock even if its last holder panicked: a profiler must not spread panics.
pub trait Unpoisoned<G> {
    /// The guard.
    fn unpoisoned(self) -> G;
}

impl<G> Unpoisoned<G> for LockResult<G> {
    fn unpoisoned(self) -> G {
        self.unwrap_or_else(PoisonError::into_inner)
    }
}
