//! Numbers the functions that a report mentions.

use rustc_hash::FxHashMap;
use scope_trace::ids::FunctionId;

#[derive(Default)]
pub(super) struct Mentioned {
    pub list: Vec<FunctionId>,
    numbers: FxHashMap<FunctionId, usize>,
}

impl Mentioned {
    pub(super) fn number(&mut self, function: FunctionId) -> usize {
        *self.numbers.entry(function).or_insert_with(|| {
            self.list.push(function);
            self.list.len() - 1
        })
    }
}
