//! Times the polls of one future, and its life from the first of them to its end.

use scope_trace::side::FutureEnd;

use super::call::Call;
use super::site::Site;
use crate::clock::now_ns;
use crate::record::thread;

/// Dropped before it is complete, its future was cancelled.
#[derive(Debug)]
pub(crate) struct Polls {
    target: Target,
    first: Option<FirstPoll>,
}

#[derive(Clone, Copy, Debug)]
enum Target {
    Region(u32),
    /// Its region is not looked up until a session needs it.
    Site(&'static Site),
}

#[derive(Clone, Copy, Debug)]
struct FirstPoll {
    epoch: u64,
    region: u32,
    time: i64,
}

impl Polls {
    #[inline]
    pub(crate) fn of_region(region: u32) -> Self {
        Self {
            target: Target::Region(region),
            first: None,
        }
    }

    #[inline]
    pub(crate) fn of_site(site: &'static Site) -> Self {
        Self {
            target: Target::Site(site),
            first: None,
        }
    }

    /// Begins the call of one poll.
    #[inline]
    pub(crate) fn begin(&mut self) -> Call {
        let epoch = thread::epoch();
        if epoch == 0 {
            return Call::IDLE;
        }
        let region = match self.target {
            Target::Region(region) => region,
            Target::Site(site) => site.region(),
        };
        if self.first.is_none_or(|first| first.epoch != epoch) {
            self.first = Some(FirstPoll {
                epoch,
                region,
                time: now_ns(),
            });
        }
        Call::begin(region)
    }

    #[inline]
    pub(crate) fn complete(&mut self) {
        self.end(false);
    }

    #[inline]
    fn end(&mut self, cancelled: bool) {
        if let Some(first) = self.first.take_if(|first| first.epoch == thread::epoch()) {
            let time = now_ns();
            thread::side(&FutureEnd {
                region: first.region,
                time,
                wall_ns: time - first.time,
                cancelled,
            });
        }
    }
}

#[cfg(not(scope_off))]
impl Drop for Polls {
    #[inline]
    fn drop(&mut self) {
        self.end(true);
    }
}
