//! Follows the libraries as they come and go, and has their tables for unwinding.

use std::ops::ControlFlow;

use scope_trace::Module;

use super::unwind::Table;
use crate::code::loader::each_module;

/// A module, and its tables for unwinding.
#[derive(Debug)]
pub(super) struct Loaded {
    pub(super) module: Module,
    pub(super) table: Table,
}

/// Notices when libraries come and go.
#[derive(Debug, Default)]
pub(super) struct Watcher {
    /// How many the loader had opened and closed at the last look.
    changes: Option<(u64, u64)>,
}

impl Watcher {
    /// All that is loaded, in order of address, if that has changed. The modules are as yet
    /// without what `describe_file` adds.
    pub(super) fn look(&mut self) -> Option<Vec<Loaded>> {
        let (known, mut loaded) = (self.changes, Vec::new());
        each_module(&mut |listed| {
            self.changes = Some(listed.changes());
            if self.changes == known {
                return ControlFlow::Break(());
            }
            loaded.extend(listed.mapped().map(|it| Loaded {
                // SAFETY: the ranges are what `Table::new` asks for, and the module stays loaded.
                table: unsafe { Table::new(it.code, it.unwind_index, &it.readable) },
                module: it.module,
            }));
            ControlFlow::Continue(())
        });
        loaded.sort_by_key(|it| it.module.start);
        (self.changes != known).then_some(loaded)
    }
}
