//! Futures. Each poll is a call, so waiting is never work, and calls nest on every thread.

use core::marker::PhantomData;
use core::pin::Pin;
use core::task::{Context, Poll};

use pin_project_lite::pin_project;

use crate::Region;
use crate::action::Polls;

/// Adds [`profiled`](Self::profiled) to every future.
pub trait ProfileFuture: Future + Sized {
    /// Records each poll of this future as a call of `region`, on the thread that polls it.
    ///
    /// The future also counts as one invocation of the region, whose wall time runs from its first
    /// poll until it completes or is dropped.
    ///
    /// ```
    /// # use scope_core as scope;
    /// use scope::{ProfileFuture, Region};
    ///
    /// async fn load(download: impl Future<Output = Vec<u8>>) -> Vec<u8> {
    ///     download.profiled(Region::new("download")).await
    /// }
    /// ```
    #[inline]
    fn profiled(self, region: Region) -> Profiled<Self> {
        Profiled {
            future: self,
            polls: Polls::of_region(region.0),
        }
    }
}

impl<F: Future> ProfileFuture for F {}

#[cfg(feature = "record")]
impl crate::live::Site {
    /// Records each poll of the body of an `async fn`.
    #[inline]
    pub fn wrap<F: Future>(&'static self, future: F) -> Profiled<F> {
        Profiled {
            future,
            polls: Polls::of_site(self),
        }
    }
}

pin_project! {
    /// The future that [`ProfileFuture::profiled`] returns.
    #[derive(Debug)]
    #[must_use = "futures do nothing unless they are awaited or polled"]
    pub struct Profiled<F> {
        #[pin]
        future: F,
        polls: Polls,
    }
}

impl<F: Future> Future for Profiled<F> {
    type Output = F::Output;

    #[inline]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        let this = self.project();
        let poll = {
            let _call = this.polls.begin();
            this.future.poll(context)
        };
        if poll.is_ready() {
            this.polls.complete();
        }
        poll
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
