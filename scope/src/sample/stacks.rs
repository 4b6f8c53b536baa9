//! Gives each distinct stack a number, so that a sample needs no more than that.

use std::fs;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use scope_trace::log::Logbook;
use scope_trace::{Module, StackFrame};

use super::modules::Loaded;
use super::slot::RawSample;
use super::unwind::Table;
use crate::code::loader::describe_file;

/// Past this many frames, a stack that is new keeps only its top. This bounds the memory of a run
/// of any length to about 60 MB.
const MAX_FRAMES: usize = 1 << 19;
/// Past this many, its sample is counted as lost.
const MAX_FRAMES_WITH_TOPS: usize = MAX_FRAMES + (1 << 18);

#[derive(Debug, Default)]
pub(super) struct Stacks {
    ids: FxHashMap<StackFrame, u32>,
    /// The frames that the ledger does not have yet.
    unsent: Vec<StackFrame>,
    /// What is loaded, in order of address.
    loaded: Vec<Known>,
    /// What was closed since the last round. Samples may still be waiting that lie in it.
    closed: Vec<Known>,
    tables_made: u32,
    /// The modules that the ledger has.
    pub(super) used: Vec<Module>,
}

#[derive(Debug)]
struct Known {
    module: Module,
    table: Table,
    /// Its index in the ledger, once a sample has needed it.
    index: Option<u32>,
}

impl Stacks {
    /// Takes in what is loaded now, and returns its tables.
    pub(super) fn set_modules(&mut self, now: Vec<Loaded>) -> Arc<[Table]> {
        let mut before = std::mem::take(&mut self.loaded);
        let maps = fs::read("/proc/thread-self/maps").unwrap_or_default();
        for Loaded {
            mut module,
            mut table,
        } in now
        {
            let is_same = |it: &Known| {
                it.module.build_id == module.build_id && it.table.is_at_place_of(&table)
            };
            self.loaded.push(match before.iter().position(is_same) {
                Some(index) => before.swap_remove(index),
                None => {
                    describe_file(&mut module, &maps);
                    self.tables_made += 1;
                    table.id = self.tables_made;
                    Known {
                        module,
                        table,
                        index: None,
                    }
                }
            });
        }
        self.closed.append(&mut before);
        self.loaded.iter().map(|it| it.table.clone()).collect()
    }

    /// Says that every sample from before the last change of modules has been numbered.
    pub(super) fn forget_closed_modules(&mut self) {
        self.closed.clear();
    }

    /// The number of a sample's stack, if there is room for it.
    pub(super) fn number(&mut self, sample: &RawSample, book: &Logbook) -> Option<u32> {
        let whole = self.insert(sample.addresses, sample.is_whole, MAX_FRAMES, book);
        whole.or_else(|| {
            self.insert(
                sample.addresses.get(..1)?,
                false,
                MAX_FRAMES_WITH_TOPS,
                book,
            )
        })
    }

    fn insert(
        &mut self,
        addresses: &[u64],
        is_whole: bool,
        limit: usize,
        book: &Logbook,
    ) -> Option<u32> {
        let mut caller = match is_whole {
            true => None,
            false => Some(self.id(StackFrame::CUT, MAX_FRAMES_WITH_TOPS)?),
        };
        for &address in addresses.iter().rev() {
            let module = self.module_of(address, book);
            caller = Some(self.id(
                StackFrame {
                    caller,
                    module,
                    address,
                },
                limit,
            )?);
        }
        caller
    }

    fn id(&mut self, frame: StackFrame, limit: usize) -> Option<u32> {
        self.ids.get(&frame).copied().or_else(|| {
            let id = Some(self.ids.len()).filter(|&count| count < limit)? as u32;
            self.ids
                .try_reserve(1)
                .and(self.unsent.try_reserve(1))
                .ok()?;
            self.ids.insert(frame, id);
            self.unsent.push(frame);
            Some(id)
        })
    }

    fn module_of(&mut self, address: u64, book: &Logbook) -> Option<u32> {
        let holds = |it: &&mut Known| it.table.code.contains(&address);
        let place = self
            .loaded
            .partition_point(|it| it.table.code.end <= address);
        let mut holders = self
            .loaded
            .get_mut(place)
            .into_iter()
            .chain(&mut self.closed)
            .filter(holds);
        // If one library has just replaced another there, the sample could be from either.
        let (known, None) = (holders.next()?, holders.next()) else {
            return None;
        };
        if known.index.is_none() {
            known.index = book.ledger(|ledger| ledger.add_module(&known.module));
            self.used.extend(known.index.map(|_| known.module.clone()));
        }
        known.index
    }

    /// Gives the ledger the frames that are new. Returns false if it has no room for them yet.
    pub(super) fn send(&mut self, book: &Logbook) -> bool {
        if !self.unsent.is_empty() && book.ledger(|ledger| ledger.add_stack_frames(&self.unsent)) {
            self.unsent.clear();
        }
        self.unsent.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use scope_trace::SampleSource;
    use scope_trace::log::Snapshot;

    use super::*;

    #[test]
    fn stacks_share_their_callers_and_past_the_limit_keep_their_tops() {
        let (mut stacks, book) = (Stacks::default(), Logbook::default());
        book.ledger(|ledger| ledger.begin_sampling(SampleSource::Perf, 1));
        let mut number = |addresses: &[u64]| {
            stacks.number(
                &RawSample {
                    time: 0,
                    is_whole: true,
                    addresses,
                },
                &book,
            )
        };
        assert_eq!(
            [number(&[3, 2, 1]), number(&[4, 2, 1]), number(&[3, 2, 1])],
            [Some(2), Some(3), Some(2)]
        );
        (4..MAX_FRAMES as u64).for_each(|n| _ = number(&[100 + n]));
        assert_eq!(number(&[3, 2, 1]), Some(2));
        let top = number(&[5, 2, 1]).unwrap();

        assert!(stacks.send(&book));
        let frames = Snapshot::take(&book, 0, None, Vec::new)
            .unwrap()
            .extras
            .sampling
            .unwrap()
            .frames;
        let top = frames[top as usize];
        assert_eq!(
            (top.address, frames[top.caller.unwrap() as usize]),
            (5, StackFrame::CUT)
        );
    }
}
