//! The functions in a binary's symbol tables.

use std::ops::Range;

use object::{Object, ObjectSymbol, SymbolKind};

use super::file::{Elf, Fault};

/// Those that hold a wanted address, in order of address.
#[derive(Default)]
pub(crate) struct Symbols {
    list: Vec<(Range<u64>, String)>,
}

impl Symbols {
    /// Adds those of `elf` that hold one of `addresses`, which are sorted.
    ///
    /// A symbol holds only the bytes that its size covers. In a stripped library, the nearest
    /// exported symbol before an address is usually some other function.
    pub(crate) fn add(&mut self, elf: &Elf, addresses: &[u64]) -> Result<(), Fault> {
        let file = elf.parse()?;
        for symbol in file.symbols().chain(file.dynamic_symbols()) {
            let range = symbol.address()..symbol.address().saturating_add(symbol.size());
            if symbol.kind() != SymbolKind::Text || symbol.is_undefined() {
                continue;
            }
            let first = addresses.partition_point(|&address| address < range.start);
            if addresses.get(first).is_some_and(|it| range.contains(it)) {
                let name = String::from_utf8_lossy(symbol.name_bytes()?);
                self.list
                    .extend((!name.is_empty()).then(|| (range, name.into_owned())));
            }
        }
        Ok(())
    }

    /// Keeps the plainest of several names for one function: `malloc`, not `__libc_malloc`.
    pub(crate) fn sorted(mut self) -> Self {
        self.list.sort_by_cached_key(|(range, name)| {
            let underscores = name.len() - name.trim_start_matches('_').len();
            (range.start, underscores, name.len(), name.clone())
        });
        self.list.dedup_by_key(|(range, _)| range.start);
        self
    }

    /// The first address and the symbol of each function.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (u64, &str)> {
        self.list
            .iter()
            .map(|(range, name)| (range.start, name.as_str()))
    }

    /// The place in [`iter`](Self::iter) of the function that holds `address`.
    pub(crate) fn find(&self, address: u64) -> Option<usize> {
        let after = self
            .list
            .partition_point(|(range, _)| range.start <= address);
        after
            .checked_sub(1)
            .filter(|&index| self.list[index].0.contains(&address))
    }
}
