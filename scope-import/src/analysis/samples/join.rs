//! Walks a thread's samples in step with its calls.

use scope_trace::side::Sample;
use scope_trace::tree::{Open, Visitor};

use crate::analysis::pass::ThreadVisitor;
use crate::error::{Error, Result};

/// Hands `sink` each sample with the innermost call that was open, if one was. A call has its start
/// and not its end.
pub(crate) struct Join<I, S> {
    samples: I,
    next: Option<Sample>,
    sink: S,
    error: Option<Error>,
}

impl<I, S> Join<I, S>
where
    I: Iterator<Item = Result<Sample>>,
    S: FnMut(Sample, Option<&Open>) -> Result<()>,
{
    pub(crate) fn new(samples: I, sink: S) -> Self {
        let mut join = Self {
            samples,
            next: None,
            sink,
            error: None,
        };
        join.error = join.advance().err();
        join
    }

    fn advance(&mut self) -> Result<()> {
        self.next = self.samples.next().transpose()?;
        Ok(())
    }

    /// Stops at the first error, which leaves no next sample.
    #[cold]
    fn drain(&mut self, is_due: impl Fn(i64) -> bool, call: Option<&Open>) {
        while let Some(sample) = self.next.take_if(|next| is_due(next.time)) {
            self.error = (self.sink)(sample, call)
                .and_then(|()| self.advance())
                .err();
        }
    }
}

impl<I, S> Visitor for Join<I, S>
where
    I: Iterator<Item = Result<Sample>>,
    S: FnMut(Sample, Option<&Open>) -> Result<()>,
{
    #[inline]
    fn ran(&mut self, call: &Open, from: i64, to: i64) {
        if self.next.is_some_and(|next| next.time < to) {
            self.drain(|time| time < from, None);
            self.drain(|time| time < to, Some(call));
        }
    }

    fn helped(&mut self, parent: &Open, around: Option<&Open>) {
        if let Some(call) = around {
            self.ran(call, call.start, parent.start);
        }
        self.ran(parent, parent.start, parent.end);
    }
}

impl<I, S> ThreadVisitor for Join<I, S>
where
    I: Iterator<Item = Result<Sample>>,
    S: FnMut(Sample, Option<&Open>) -> Result<()>,
{
    fn is_idle(&self) -> bool {
        self.next.is_none()
    }

    fn finish(mut self) -> Result<()> {
        self.drain(|_| true, None);
        self.error.map_or(Ok(()), Err)
    }
}
