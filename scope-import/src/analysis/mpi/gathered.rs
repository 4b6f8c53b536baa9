//! Where the threads of the pass bring what they have read.

use std::collections::BTreeMap;
use std::sync::Mutex;

use super::calls::ThreadCalls;
use super::events::{Event, Events, Role};
use super::parties::Party;
use super::sorter::Sorter;
use super::work;
use crate::analysis::pass::locked;
use crate::error::Result;

/// All that the pass finds.
#[derive(Default)]
pub(super) struct Gathered {
    pub events: Events,
    pub work: Sorter<{ work::WORDS }>,
    /// Those that have messages.
    pub threads: BTreeMap<Party, ThreadCalls>,
}

/// One thread's records on their way to the sorters, which all threads share.
#[derive(Default)]
pub(super) struct Batch {
    pub events: Vec<Event>,
    pub polls: Vec<[u64; 5]>,
    pub work: Vec<[u64; work::WORDS]>,
}

impl Batch {
    /// A thread takes the sorters' lock once for this many records.
    const FULL: usize = 256;

    pub(super) fn hand_over_if_full(&mut self, to: &Mutex<Gathered>) -> Result<()> {
        if self.events.len() + self.polls.len() + self.work.len() < Self::FULL {
            return Ok(());
        }
        self.hand_over(to)
    }

    pub(super) fn hand_over(&mut self, to: &Mutex<Gathered>) -> Result<()> {
        let Gathered { events, work, .. } = &mut *locked(to);
        for event in self.events.drain(..) {
            let sorter = match event.role {
                Role::Send { .. } | Role::Sent => &mut events.sends,
                Role::Receive { .. } | Role::Probe => &mut events.receives,
                Role::Collective { .. } => &mut events.collectives,
            };
            sorter.push(event.pack())?;
        }
        for poll in self.polls.drain(..) {
            events.polls.push(poll)?;
        }
        self.work.drain(..).try_for_each(|it| work.push(it))
    }
}
