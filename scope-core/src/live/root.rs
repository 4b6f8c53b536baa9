//! `#[profile]` on `main`, which begins before the session that it starts and ends after it.
//!
//! Its call is cut to fit: it begins when its thread starts a session, and ends when that finishes.

use std::cell::Cell;
use std::future::poll_fn;
use std::pin::pin;

use super::call::Call;
use super::site::Site;
use crate::record::thread;

// Neither has a destructor, so a session that finishes while the process exits still finds them.
thread_local! {
    /// The profiled `main` that this thread is in.
    static MAIN: Cell<Option<&'static Site>> = const { Cell::new(None) };
    /// The epoch and region of its open call.
    static CALL: Cell<Option<(u64, u32)>> = const { Cell::new(None) };
}

/// One call of a profiled `main`.
#[derive(Debug)]
pub enum MainGuard {
    /// It has a call in each session that it meets.
    Root,
    /// It was called from a `main`, like any other function.
    Inner(Call),
}

impl Drop for MainGuard {
    fn drop(&mut self) {
        if let Self::Root = self {
            session_finishing();
            MAIN.set(None);
        }
    }
}

impl Site {
    /// Begins a call of `main`.
    pub fn enter_main(&'static self) -> MainGuard {
        if MAIN.get().is_some() {
            return MainGuard::Inner(self.enter());
        }
        MAIN.set(Some(self));
        // A later poll of an `async fn main` begins in the session, and may well finish it.
        session_started();
        MainGuard::Root
    }

    /// Records each poll of an `async fn main`.
    pub async fn wrap_main<F: Future>(&'static self, future: F) -> F::Output {
        let mut future = pin!(future);
        poll_fn(|context| {
            let _guard = self.enter_main();
            future.as_mut().poll(context)
        })
        .await
    }
}

/// This thread has started a session, or taken one over.
pub fn session_started() {
    let epoch = thread::epoch();
    if let Some(main) = MAIN.get()
        && epoch != 0
        && CALL.get().is_none_or(|(begun_in, _)| begun_in != epoch)
    {
        let region = main.region();
        CALL.set(thread::enter(epoch, region).then_some((epoch, region)));
    }
}

/// This thread is about to finish the session.
pub fn session_finishing() {
    if let Some((epoch, region)) = CALL.take() {
        thread::exit(epoch, region);
    }
}
