//! Gathers the addresses of all ranks by binary, so that each binary is read once.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use scope_trace::names::Place;
use scope_trace::{Extras, Module, binaries};

use super::binary::Reading;
use super::names::{Binary, Loaded, Names};
use super::{carry, locate};
use crate::input::parts::{Companion, Rank};

/// What is asked of one binary.
struct Wanted {
    /// As the first rank that loaded it has it.
    module: Module,
    addresses: FxHashSet<u64>,
}

#[derive(Default)]
struct Questions {
    /// In the order of [`Names::binaries`].
    wanted: Vec<Wanted>,
    by_build: FxHashMap<String, usize>,
    stores: Vec<PathBuf>,
}

/// Names every address of `ranks`. What cannot be read becomes a warning.
pub(crate) fn look_up(ranks: &[Rank]) -> Names {
    let source = |rank| Some((rank, Rank::addressed_companion(rank)?));
    let sources = Vec::from_iter(ranks.iter().filter_map(source));
    look_up_some(&sources, |extras| carry::addresses(extras).collect())
}

/// Names the modules and addresses that `choose` takes from the extras of each rank.
pub(super) fn look_up_some(
    sources: &[(&Rank, &Companion)],
    mut choose: impl FnMut(&Extras) -> Vec<(u32, u64)>,
) -> Names {
    let (mut names, mut questions) = (Names::new(), Questions::default());
    for batch in sources.chunks(rayon::current_num_threads()) {
        let extras: Vec<_> = batch.par_iter().map(|(_, it)| it.extras()).collect();
        for ((rank, _), extras) in batch.iter().zip(extras) {
            match extras {
                Ok(extras) => questions.add(rank, &extras, choose(&extras), &mut names),
                Err(error) => names.warnings.push(error.to_string()),
            }
        }
    }
    // One at a time, so that only one is in memory. Its units are read side by side.
    for (index, wanted) in questions.wanted.into_iter().enumerate() {
        answer(wanted, &questions.stores, index, &mut names);
    }
    names
}

impl Questions {
    fn add(&mut self, rank: &Rank, extras: &Extras, addresses: Vec<(u32, u64)>, names: &mut Names) {
        let loaded: Vec<_> = extras.modules.iter().map(|it| self.load(it)).collect();
        names
            .binaries
            .resize_with(self.wanted.len(), Binary::default);
        if extras.symbols.is_whole() {
            names.unpack(&extras.symbols, &loaded);
        } else {
            names.warnings.push(format!(
                "the names that rank {} carries are damaged, and are not used",
                rank.id
            ));
        }
        for (module, address) in addresses {
            if let Some(Loaded { binary, bias, .. }) = loaded.get(module as usize) {
                self.wanted[*binary]
                    .addresses
                    .insert(address.wrapping_sub(*bias));
            }
        }
        names.ranks.insert(rank.id, loaded);

        // A trace may have been put away in a folder, or moved from where the program ran.
        let trace = rank
            .companion
            .as_ref()
            .and_then(|it| std::path::absolute(it.path()).ok());
        let around = trace.iter().flat_map(|it| it.ancestors().skip(1).take(2));
        let directories = around.chain(rank.metadata.get("directory").map(Path::new));
        for store in directories.map(|it| it.join(binaries::DIRECTORY)) {
            if !self.stores.contains(&store) && store.is_dir() {
                self.stores.push(store);
            }
        }
    }

    fn load(&mut self, module: &Module) -> Loaded {
        let binary = *self
            .by_build
            .entry(binaries::name(module))
            .or_insert_with(|| {
                self.wanted.push(Wanted {
                    module: module.clone(),
                    addresses: FxHashSet::default(),
                });
                self.wanted.len() - 1
            });
        Loaded {
            binary,
            bias: module.bias,
            span: module.start..module.end,
        }
    }
}

fn answer(
    Wanted { module, addresses }: Wanted,
    stores: &[PathBuf],
    index: usize,
    names: &mut Names,
) {
    let binary = &mut names.binaries[index];
    let is_new = |address: &u64| binary.chains.get(*address).is_none();
    let mut addresses: Vec<_> = addresses.into_iter().filter(is_new).collect();
    if addresses.is_empty() {
        return;
    }
    addresses.sort_unstable();
    let library = &*module
        .path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy();
    if module.path != Path::new(Module::VDSO) {
        match read(&module, stores, addresses, &mut names.warnings) {
            Ok(reading) => return reading.enter(library, &mut names.table, &mut binary.chains),
            Err(reason) => names.warnings.push(format!(
                "{} gives no names: {reason}; put the build that ran in {}/ beside the trace",
                module.path.display(),
                binaries::DIRECTORY,
            )),
        }
    }
    let function = names.table.nameless(library, false);
    binary.missing = Some([Place {
        function,
        line: None,
    }]);
}

fn read(
    module: &Module,
    stores: &[PathBuf],
    addresses: Vec<u64>,
    warnings: &mut Vec<String>,
) -> Result<Reading, String> {
    let files = locate::files(module, stores, warnings)?;
    let mut reading = Reading::new(&files, addresses);
    if files
        .binary
        .iter()
        .chain(&files.debug)
        .any(|it| it.was_rewritten())
    {
        return Err("it changed while it was being read".to_owned());
    }
    warnings.extend(reading.warning.take());
    Ok(reading)
}
