//! Names the addresses of one binary, from all that its files know.

use std::ops::Range;

use rustc_hash::FxHashMap;
use scope_trace::demangle;
use scope_trace::ids::{FileId, FunctionId};
use scope_trace::names::{Function, Place, SourceLine};

use super::dwarf::{self, Answers, Description, Step};
use super::elf::{Elf, Stubs, Symbols};
use super::locate::Files;
use super::table::Table;

/// The places that each address of a binary stands for.
#[derive(Debug, Default)]
pub(super) struct Chains {
    by_address: FxHashMap<u64, Range<u32>>,
    places: Vec<Place>,
}

impl Chains {
    pub(super) fn get(&self, address: u64) -> Option<&[Place]> {
        let range = self.by_address.get(&address)?;
        Some(&self.places[range.start as usize..range.end as usize])
    }

    pub(super) fn insert(&mut self, address: u64, places: impl IntoIterator<Item = Place>) {
        let start = self.places.len() as u32;
        self.places.extend(places);
        self.by_address
            .insert(address, start..self.places.len() as u32);
    }
}

/// What the files of a binary say of some of its addresses.
pub(super) struct Reading {
    /// Those that were asked for, and the first of each function that holds one. Sorted.
    addresses: Vec<u64>,
    symbols: Symbols,
    stubs: Stubs,
    answers: Vec<Answers>,
    /// The first thing that was wrong with a file.
    pub warning: Option<String>,
}

impl Reading {
    /// `addresses` are sorted.
    pub(super) fn new(files: &Files, mut addresses: Vec<u64>) -> Self {
        let mut warning = None;
        let mut warn = |elf: &Elf, fault: &dyn std::fmt::Display| {
            let path = elf.path.display();
            warning.get_or_insert_with(|| {
                format!(
                    "{path} cannot be read in full, so some names or lines are missing: {fault}"
                )
            });
        };
        let (mut symbols, mut stubs, mut answers) = Default::default();
        for elf in files.debug.iter().chain(&files.binary) {
            Symbols::add(&mut symbols, elf, &addresses).unwrap_or_else(|it| warn(elf, &it));
        }
        let symbols = symbols.sorted();
        if let Some(elf) = &files.binary {
            Stubs::read(elf, &addresses).map_or_else(|it| warn(elf, &it), |it| stubs = it);
        }
        if let Some(elf) = files.with_dwarf() {
            addresses.extend(symbols.iter().map(|(start, _)| start));
            addresses.sort_unstable();
            addresses.dedup();
            let (supplement, package) = (files.supplement.as_ref(), files.package.as_ref());
            dwarf::read(elf, supplement, package, &addresses)
                .map_or_else(|it| warn(elf, &it), |it| answers = it);
            let fault = Vec::as_slice(&answers)
                .iter()
                .find_map(|it: &Answers| it.fault.as_ref());
            fault.inspect(|it| warn(elf, it));
        }
        Self {
            addresses,
            symbols,
            stubs,
            answers,
            warning,
        }
    }

    /// Adds its addresses to `chains`, and their functions and files to `table`.
    pub(super) fn enter(self, library: &str, table: &mut Table, chains: &mut Chains) {
        let symbols = self.symbols.iter().map(|(_, symbol)| symbol).collect();
        let mut namer = Namer {
            library,
            table,
            symbols,
            by_symbol: FxHashMap::default(),
        };
        let mut places = Vec::new();
        for answers in self.answers {
            let files: Vec<_> = answers
                .files
                .iter()
                .map(|it| namer.table.file(it))
                .collect();
            let mut unit = UnitIds {
                descriptions: &answers.functions,
                files,
                functions: FxHashMap::default(),
            };
            let mut rest = &answers.steps[..];
            for &(index, count) in &answers.addresses {
                let (address, steps) = (self.addresses[index as usize], &rest[..count as usize]);
                rest = &rest[count as usize..];
                let is_blank = steps[0].function.is_none() && steps[0].position.is_none();
                if is_blank || chains.get(address).is_some() {
                    continue;
                }
                places.push(namer.outermost(steps[0], self.symbols.find(address), &mut unit));
                places.extend(
                    steps[1..]
                        .iter()
                        .map(|&step| namer.described(step, &mut unit)),
                );
                chains.insert(address, places.drain(..));
            }
        }
        let mut stripped = None;
        for address in self.addresses {
            if chains.get(address).is_some() {
                continue;
            }
            let function = match self.symbols.find(address) {
                Some(symbol) => namer.symbol(symbol, None, None),
                None if self.stubs.contains(address) => namer.stub(self.stubs.target(address)),
                None => *stripped.get_or_insert_with(|| namer.table.nameless(library, true)),
            };
            chains.insert(
                address,
                [Place {
                    function,
                    line: None,
                }],
            );
        }
    }
}

/// The run's ids for the functions and files of one unit.
struct UnitIds<'a> {
    descriptions: &'a [Description],
    files: Vec<FileId>,
    functions: FxHashMap<(u32, Option<FileId>), FunctionId>,
}

impl UnitIds<'_> {
    fn file_and_line(&self, step: Step) -> (Option<FileId>, Option<SourceLine>) {
        let position = step.position.map(|(file, line)| SourceLine {
            file: self.files[file as usize],
            line,
        });
        (
            position.map(|it| it.file),
            position.filter(|it| it.line > 0),
        )
    }
}

struct Namer<'a> {
    library: &'a str,
    table: &'a mut Table,
    symbols: Vec<&'a str>,
    by_symbol: FxHashMap<usize, FunctionId>,
}

impl Namer<'_> {
    /// Without a declaration, DWARF has at most the last part of a name, and the symbol has it all.
    fn outermost(&mut self, step: Step, symbol: Option<usize>, unit: &mut UnitIds) -> Place {
        let description = step.function.map(|it| &unit.descriptions[it as usize]);
        let is_whole = description.is_some_and(|it| it.name.is_some() && it.declared.is_some());
        // A library often defines `__exp`, and exports it as the `exp` that its users know.
        let is_private = description
            .and_then(|it| it.name.as_ref())
            .is_some_and(|it| it.starts_with('_'));
        let is_better = |&it: &usize| !is_whole || is_private && !self.symbols[it].starts_with('_');
        let Some(symbol) = symbol.filter(is_better) else {
            return self.described(step, unit);
        };
        let (file, line) = unit.file_and_line(step);
        Place {
            function: self.symbol(symbol, file, line),
            line,
        }
    }

    fn described(&mut self, step: Step, unit: &mut UnitIds) -> Place {
        let (file, line) = unit.file_and_line(step);
        let named = step.function.and_then(|index| {
            let description = &unit.descriptions[index as usize];
            Some((
                index,
                description.name.as_ref()?,
                description.declared.as_ref(),
            ))
        });
        let Some((index, name, declared)) = named else {
            return Place {
                function: self.table.nameless(self.library, true),
                line,
            };
        };
        let function = *unit.functions.entry((index, file)).or_insert_with(|| {
            let declared = declared.map(|(path, line)| SourceLine {
                file: self.table.file(path),
                line: *line,
            });
            self.add(
                name.clone(),
                declared.map(|it| it.file).or(file),
                declared,
                false,
            )
        });
        if let (None, Some(line)) = (declared, line) {
            self.table.begins_by(function, line);
        }
        Place { function, line }
    }

    /// A function's first address is named before its others, so `line` is where it begins.
    fn symbol(
        &mut self,
        index: usize,
        file: Option<FileId>,
        line: Option<SourceLine>,
    ) -> FunctionId {
        if let Some(&known) = self.by_symbol.get(&index) {
            return known;
        }
        let function = self.add(
            demangle::name(self.symbols[index]),
            file,
            line,
            file.is_none(),
        );
        self.by_symbol.insert(index, function);
        function
    }

    fn stub(&mut self, target: Option<&str>) -> FunctionId {
        let target = target.map_or_else(|| "stub".to_owned(), demangle::name);
        self.add(target + "@plt", None, None, false)
    }

    fn add(
        &mut self,
        name: String,
        file: Option<FileId>,
        declared: Option<SourceLine>,
        lacks_debug_info: bool,
    ) -> FunctionId {
        let library = self.library.to_owned();
        self.table.function_in(
            file,
            Function {
                name,
                library,
                declared,
                is_named: true,
                lacks_debug_info,
            },
        )
    }
}
