//! Writing calls as they are read.

use std::io::{self, Write};

use scope_trace::ids::{RegionId, ThreadId};
use scope_trace::tree::{Closed, Open, Visitor};

use crate::analysis::links::Links;
use crate::error::Result;
use crate::run::{Rank, Run};

/// A [`Visitor`] that can fail. `outer` is the enclosing calls, outermost first.
#[allow(unused_variables)]
pub(super) trait Sink {
    fn opened(&mut self, call: &Open, outer: &[Open]) -> io::Result<()> {
        Ok(())
    }

    fn closed(&mut self, call: &Closed, outer: &[Open]) -> io::Result<()> {
        Ok(())
    }
}

/// Each rank with the index of each of its threads that made a call.
pub(super) fn threads(run: &Run) -> impl Iterator<Item = (&Rank, ThreadId)> {
    run.ranks().iter().flat_map(|rank| {
        let busy = rank
            .thread_ids()
            .filter(|&thread| rank.thread(thread).walked_calls() > 0);
        busy.map(move |thread| (rank, thread))
    })
}

/// Leads `sink` through the calls of a thread that the run's filter shows, as far as its first error.
pub(super) fn walk(run: &Run, rank: &Rank, thread: ThreadId, sink: &mut impl Sink) -> Result<()> {
    walk_where(|region| run.shows(region), None, rank, thread, sink)
}

/// As [`walk`], for a format that decides for itself which regions it `shows`. With the rank's
/// `links`, the nodes are those that a profile knows.
pub(super) fn walk_where(
    shows: impl Fn(RegionId) -> bool,
    links: Option<&Links>,
    rank: &Rank,
    thread: ThreadId,
    sink: &mut impl Sink,
) -> Result<()> {
    let mut visitor = UntilError {
        shows,
        sink,
        result: Ok(()),
    };
    match links {
        Some(links) => links.walk(rank, thread, &mut visitor)?,
        None => rank.walk(thread, &mut visitor)?,
    };
    Ok(visitor.result?)
}

struct UntilError<'a, F, S> {
    shows: F,
    sink: &'a mut S,
    result: io::Result<()>,
}

impl<F: Fn(RegionId) -> bool, S: Sink> Visitor for UntilError<'_, F, S> {
    fn opened(&mut self, call: &Open, outer: &[Open]) {
        if self.result.is_ok() && (self.shows)(call.region) {
            self.result = self.sink.opened(call, outer);
        }
    }

    fn closed(&mut self, call: &Closed, outer: &[Open]) {
        if self.result.is_ok() && (self.shows)(call.call.region()) {
            self.result = self.sink.closed(call, outer);
        }
    }
}

/// A JSON array that is written one item at a time, each on a line of its own.
pub(super) struct Array<'a> {
    out: &'a mut dyn Write,
    is_empty: bool,
}

impl<'a> Array<'a> {
    pub(super) fn begin(out: &'a mut dyn Write) -> io::Result<Self> {
        out.write_all(b"[")?;
        Ok(Self {
            out,
            is_empty: true,
        })
    }

    /// Starts an item, for the caller to write.
    pub(super) fn item(&mut self) -> io::Result<&mut dyn Write> {
        let is_first = std::mem::take(&mut self.is_empty);
        self.out.write_all(if is_first { b"\n" } else { b",\n" })?;
        Ok(self.out)
    }

    pub(super) fn push(&mut self, item: &impl serde::Serialize) -> io::Result<()> {
        Ok(serde_json::to_writer(self.item()?, item)?)
    }

    pub(super) fn end(self) -> io::Result<()> {
        self.out.write_all(b"\n]")
    }
}

/// `text` as a JSON string.
pub(super) fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
