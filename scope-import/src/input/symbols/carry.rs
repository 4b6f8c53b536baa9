//! Packs the names that one rank needs, and unpacks them on a machine without its binaries.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use scope_trace::Extras;
use scope_trace::names::{Function, NamedAddress, Place, RankSymbols, SourceLine};

use super::names::{Loaded, Names};
use super::table::Table;
use crate::input::parts::Rank;

/// Every module and address in `extras` that needs a name. A new kind of address is added here.
pub(super) fn addresses(extras: &Extras) -> impl Iterator<Item = (u32, u64)> {
    let frames = extras.sampling.iter().flat_map(|it| &it.frames);
    let sampled = frames.filter_map(|frame| Some((frame.module?, frame.address)));
    let noted = extras.code.addresses.iter();
    sampled.chain(noted.map(|it| (it.module, it.address)))
}

impl Names {
    /// The names of the addresses in `extras`, which are those of `rank`.
    pub(crate) fn pack(&self, rank: &Rank, extras: &Extras) -> RankSymbols {
        let (mut table, mut functions) = (Table::default(), FxHashMap::default());
        let mut packed = Vec::new();
        for (module, address) in addresses(extras).collect::<BTreeSet<_>>() {
            let Some(places) = self.of(rank).known(module, address) else {
                continue;
            };
            let places = places.iter().map(|place| Place {
                function: *functions.entry(place.function).or_insert_with(|| {
                    let function =
                        moved(self.function(place.function), &self.table.files, &mut table);
                    table.function(function)
                }),
                line: moved_line(place.line, &self.table.files, &mut table),
            });
            packed.push(NamedAddress {
                module,
                address,
                places: places.collect(),
            });
        }
        RankSymbols {
            files: table.files,
            functions: table.functions,
            addresses: packed,
        }
    }

    /// Takes over the names of a rank that loaded `modules`. They must be whole.
    pub(super) fn unpack(&mut self, symbols: &RankSymbols, modules: &[Loaded]) {
        let table = &mut self.table;
        let functions = symbols.functions.iter().map(|function| {
            let function = moved(function, &symbols.files, table);
            table.function(function)
        });
        let functions: Vec<_> = functions.collect();
        for named in &symbols.addresses {
            let Some(loaded) = modules.get(named.module as usize) else {
                continue;
            };
            let chains = &mut self.binaries[loaded.binary].chains;
            let address = named.address.wrapping_sub(loaded.bias);
            if chains.get(address).is_none() {
                let places = named.places.iter().map(|place| Place {
                    function: functions[place.function.index()],
                    line: moved_line(place.line, &symbols.files, table),
                });
                chains.insert(address, places);
            }
        }
    }
}

/// `function`, with its file's id in `table` for that in `files`.
fn moved(function: &Function, files: &[String], table: &mut Table) -> Function {
    Function {
        declared: moved_line(function.declared, files, table),
        ..function.clone()
    }
}

fn moved_line(line: Option<SourceLine>, files: &[String], table: &mut Table) -> Option<SourceLine> {
    line.map(|it| SourceLine {
        file: table.file(&files[it.file.index()]),
        ..it
    })
}
