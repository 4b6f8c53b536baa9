//! The kernel's account of a process and its threads, as the ledger keeps it.

use std::collections::BTreeMap;

use super::note::Note;
use crate::model::Usage;
use crate::side::ThreadTimes;

#[derive(Debug, Default)]
pub(super) struct Accounts {
    pub(super) usage: Option<Usage>,
    /// By native id and start, since a later thread can get the same id. The sampler's stretches
    /// take the place of these.
    pub(super) threads: BTreeMap<(u64, i64), ThreadTimes>,
}

impl Accounts {
    /// Makes the change that `note` stands for, if it is about these.
    pub(super) fn apply(&mut self, note: &Note) {
        match note {
            Note::Usage { usage } => self.usage = Some(usage.clone()),
            Note::ThreadTimes { times } => {
                self.threads.insert((times.thread, times.start), *times);
            }
            Note::Reset { .. } => self.threads.clear(),
            _ => {}
        }
    }

    /// The notes that would rebuild it.
    pub(super) fn notes(&self) -> impl Iterator<Item = Note> {
        let usage = self.usage.clone().map(|usage| Note::Usage { usage });
        let threads = self.threads.values();
        (usage.into_iter()).chain(threads.map(|&times| Note::ThreadTimes { times }))
    }
}
