//! Recording a trace, in this process or in a program of its own, and reading it back.

pub mod program;
mod trace;

use std::sync::{Mutex, MutexGuard, PoisonError};

use scope::Session;
use scope_tests::Scratch;

pub use program::{Profiling, Program, compiler, source};
pub use trace::Trace;

/// A process has one session at a time, so its tests take turns.
pub struct Turn {
    _lock: MutexGuard<'static, ()>,
}

impl Turn {
    pub fn take() -> Self {
        static LOCK: Mutex<()> = Mutex::new(());
        Self {
            _lock: LOCK.lock().unwrap_or_else(PoisonError::into_inner),
        }
    }

    pub fn record(&self, work: impl FnOnce(&Session)) -> Trace {
        let scratch = Scratch::new();
        let session = scope::Config::new(scratch.join("run"))
            .rank(0)
            .start()
            .unwrap();
        work(&session);
        session.finish().unwrap();
        Trace::read(&scratch)
    }
}

/// The trace of a session around `work`.
pub fn record(work: impl FnOnce()) -> Trace {
    Turn::take().record(|_| work())
}
