//! Futures. Each poll is a call, so waiting is never work, and calls nest on every thread.

use std::marker::PhantomData;
use std::pin::Pin;
use std::task::{Context, Poll};

use pin_project_lite::pin_project;

use super::site::Site;
use crate::Region;
use crate::clock::now_ns;
use crate::record::thread;

/// Adds [`profiled`](Self::profiled) to every future.
pub trait ProfileFuture: Future + Sized {
    /// Records each poll of this future as a call of `region`, on the thread that polls it.
    ///
    /// The future also counts as one invocation of the region, whose wall time runs from its first
    /// poll until it completes or is dropped.
    ///
    /// ```
    /// use scope::{ProfileFuture, Region};
    ///
    /// async fn load(download: impl Future<Output = Vec<u8>>) -> Vec<u8> {
    ///     download.profiled(Region::new("download")).await
    /// }
    /// ```
    #[inline]
    fn profiled(self, region: Region) -> Profiled<Self> {
        Profiled::new(self, Target::Region(region))
    }
}

impl<F: Future> ProfileFuture for F {}

impl Site {
    /// Records each poll of the body of an `async fn`.
    #[inline]
    pub fn wrap<F: Future>(&'static self, future: F) -> Profiled<F> {
        Profiled::new(future, Target::Site(self))
    }
}

pin_project! {
    /// The future that [`ProfileFuture::profiled`] returns.
    #[derive(Debug)]
    #[must_use = "futures do nothing unless they are awaited or polled"]
    pub struct Profiled<F> {
        #[pin]
        future: F,
        target: Target,
        invocation: Invocation,
    }
}

#[derive(Clone, Copy, Debug)]
enum Target {
    Region(Region),
    /// Its region is not looked up until a session needs it.
    Site(&'static Site),
}

impl<F> Profiled<F> {
    #[inline]
    fn new(future: F, target: Target) -> Self {
        Self {
            future,
            target,
            invocation: Invocation(None),
        }
    }
}

impl<F: Future> Future for Profiled<F> {
    type Output = F::Output;

    #[inline]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        let this = self.project();
        let epoch = thread::epoch();
        let guard = (epoch != 0).then(|| {
            let region = match *this.target {
                Target::Region(region) => region,
                Target::Site(site) => site.region(),
            };
            this.invocation.begin(epoch, region);
            region.enter()
        });
        let poll = this.future.poll(context);
        drop(guard);
        if poll.is_ready() {
            this.invocation.end(false);
        }
        poll
    }
}

/// The life of one future. Dropped before it has ended, it was cancelled.
#[derive(Debug)]
struct Invocation(Option<FirstPoll>);

#[derive(Clone, Copy, Debug)]
struct FirstPoll {
    epoch: u64,
    region: Region,
    time: i64,
}

impl Invocation {
    #[inline]
    fn begin(&mut self, epoch: u64, region: Region) {
        if self.0.is_none_or(|first| first.epoch != epoch) {
            self.0 = Some(FirstPoll {
                epoch,
                region,
                time: now_ns(),
            });
        }
    }

    #[inline]
    fn end(&mut self, cancelled: bool) {
        if let Some(first) = self.0.take_if(|first| first.epoch == thread::epoch()) {
            thread::invocation(first.region.0, now_ns() - first.time, cancelled);
        }
    }
}

#[cfg(not(scope_off))]
impl Drop for Invocation {
    #[inline]
    fn drop(&mut self) {
        self.end(true);
    }
}

/// Carries the inferred result type of an `async fn` into the block that holds its body.
#[derive(Debug)]
pub struct Output<T>(PhantomData<fn() -> T>);

impl<T> Output<T> {
    /// The compiler works out `T` from the uses of [`none`](Self::none).
    pub const UNKNOWN: Self = Self(PhantomData);

    /// Never a value, only its type.
    #[inline(always)]
    pub fn none(&self) -> Option<T> {
        None
    }
}
