//! A thread's calls as they really were, for those who must not lose their order to a window.

use std::ops::Range;
use std::sync::Arc;

use scope_trace::Call;
use scope_trace::ids::ThreadId;

use super::calls::Calls;
use crate::error::Result;
use crate::input::{Rank, Sources, Unended};

/// A call that has some part in the window.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WholeCall {
    /// True times.
    pub start: i64,
    pub end: i64,
    /// What a visitor sees of it.
    pub shown: Call,
    /// Whether it had not ended.
    pub is_open: bool,
}

/// The completed and the open calls of a thread, in start order.
pub(crate) struct WholeCalls<'a> {
    rank: &'a Rank,
    thread: ThreadId,
    completed: Calls<'a>,
    next: Option<Call>,
    open: &'a [Unended],
}

impl Rank {
    pub(crate) fn whole_calls(&self, thread: ThreadId) -> Result<WholeCalls<'_>> {
        WholeCalls::new(self, thread, Arc::new(self.open_sources()?), 1)
    }

    /// Those of each thread, to be read side by side. They share their files and their memory.
    pub(crate) fn whole_calls_of_all(&self) -> Result<Vec<WholeCalls<'_>>> {
        let sources = Arc::new(self.open_sources()?);
        let of = |thread| WholeCalls::new(self, thread, sources.clone(), self.threads.len());
        self.thread_ids().map(of).collect()
    }

    /// How much of some true times a thread has in the window, and where they are shown.
    #[inline]
    pub(crate) fn in_window(&self, thread: ThreadId, times: Range<i64>) -> (i64, Range<i64>) {
        let Some(clip) = &self.clip else {
            return (times.end.saturating_sub(times.start), times);
        };
        let shown = clip.axis.at(times.start)..clip.axis.at(times.end);
        (clip.overlap(thread, times).map_or(0, |it| it.0), shown)
    }

    /// The true time of a thread's last call or sample.
    pub(crate) fn true_end(&self, thread: ThreadId) -> i64 {
        match &self.clip {
            Some(clip) => clip.threads[thread.index()].true_end,
            None => self.thread(thread).life().end,
        }
    }
}

impl<'a> WholeCalls<'a> {
    fn new(
        rank: &'a Rank,
        thread: ThreadId,
        sources: Arc<Sources<'a>>,
        streams: usize,
    ) -> Result<Self> {
        let mut completed = Calls::among(streams, sources, &rank.thread(thread).slices)?;
        Ok(Self {
            rank,
            thread,
            next: completed.next().transpose()?,
            completed,
            open: &rank.thread(thread).open,
        })
    }
}

impl Iterator for WholeCalls<'_> {
    type Item = Result<WholeCall>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let [open, rest @ ..] = self.open
                && self.next.is_none_or(|next| open.whole.0 <= next.start)
            {
                self.open = rest;
                let Some(shown) = open.as_call() else {
                    continue;
                };
                return Some(Ok(WholeCall {
                    start: open.whole.0,
                    end: open.whole.1,
                    shown,
                    is_open: true,
                }));
            }
            let call = self.next.take()?;
            match self.completed.next().transpose() {
                Ok(next) => self.next = next,
                Err(error) => return Some(Err(error)),
            }
            let times = match &self.rank.clip {
                Some(clip) => clip.call(self.thread, call.start, call.end),
                None => Some((call.start, call.end)),
            };
            if let Some((start, end)) = times {
                return Some(Ok(WholeCall {
                    start: call.start,
                    end: call.end,
                    shown: Call { start, end, ..call },
                    is_open: false,
                }));
            }
        }
    }
}
