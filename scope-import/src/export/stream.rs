//! Writing calls as they are read.

use std::io::{self, Write};

use scope::analysis::{Closed, Open, Visitor};

use crate::error::Result;
use crate::run::Rank;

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

/// Leads `sink` through a thread's calls, as far as its first error.
pub(super) fn walk(rank: &Rank, thread: usize, sink: &mut impl Sink) -> Result<()> {
    let mut visitor = UntilError {
        sink,
        result: Ok(()),
    };
    rank.walk(thread, &mut visitor)?;
    Ok(visitor.result?)
}

struct UntilError<'a, S> {
    sink: &'a mut S,
    result: io::Result<()>,
}

impl<S: Sink> Visitor for UntilError<'_, S> {
    fn opened(&mut self, call: &Open, outer: &[Open]) {
        if self.result.is_ok() {
            self.result = self.sink.opened(call, outer);
        }
    }

    fn closed(&mut self, call: &Closed, outer: &[Open]) {
        if self.result.is_ok() {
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
