//! What the ranks of a job that has not finished are waiting for, and whether they ever can go on.
//!
//! | File | Does |
//! |---|---|
//! | `waiting` | finds the threads that are in a blocking MPI call, or polling |
//! | `history` | tells from the messages so far which of their operations still lack the other side |
//! | `graph`, `deadlock` | take away every rank that might yet go on, and name the cycles in the rest |
//!
//! The journals of a running job are read at different moments. The proof holds all the same: the
//! first rank of a deadlock to go on would need something from another that comes after the end of
//! that one's log.

mod deadlock;
mod graph;
mod history;
mod waiting;

pub(crate) use deadlock::{Deadlock, Doubt};
pub(crate) use waiting::{Operation, State, Waiting};

use crate::error::Result;
use crate::run::Run;

/// Empty unless some rank is waiting in MPI.
#[derive(Debug, Default)]
pub(crate) struct Hang {
    /// In order of rank.
    pub waiting: Vec<Waiting>,
    pub deadlocks: Vec<Deadlock>,
}

impl Hang {
    /// A window has only some of the messages, so it has no answer.
    pub(crate) fn of(run: &Run) -> Result<Self> {
        let mut waiting = waiting::find(run)?;
        if waiting.is_empty() || run.window().is_some() {
            return Ok(Self::default());
        }
        let groups = history::judge(run, &mut waiting)?;
        Ok(Self {
            deadlocks: deadlock::find(&waiting, &groups),
            waiting,
        })
    }
}
