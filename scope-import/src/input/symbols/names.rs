//! The names of all the addresses of a run.

use std::ops::Range;
use std::path::Path;

use rustc_hash::FxHashMap;
use scope_trace::ids::{FileId, FunctionId};
use scope_trace::names::{Function, Place, SourceLine};

use super::binary::Chains;
use super::table::Table;
use crate::input::parts::Rank;

/// Functions and files have the same ids on every rank.
#[derive(Debug)]
pub(crate) struct Names {
    pub(super) table: Table,
    pub(super) binaries: Vec<Binary>,
    /// By the id of a rank, its modules.
    pub(super) ranks: FxHashMap<u32, Vec<Loaded>>,
    pub(super) warnings: Vec<String>,
    /// For an address in no module, such as one in code that was compiled at run time.
    unknown: [Place; 1],
}

/// One build of a program or library.
#[derive(Debug, Default)]
pub(super) struct Binary {
    /// By the address in the file.
    pub chains: Chains,
    /// For every other address, if the file could not be read.
    pub missing: Option<[Place; 1]>,
}

/// A binary in one process.
#[derive(Clone, Debug)]
pub(super) struct Loaded {
    pub binary: usize,
    /// What the loader added to the addresses in the file.
    pub bias: u64,
    pub span: Range<u64>,
}

impl Names {
    /// Stands for all of the profiler's own code.
    pub(crate) const SCOPE: FunctionId = FunctionId(0);
    /// Stands for the outer frames of a stack that could not be followed to its start.
    pub(crate) const CUT: FunctionId = FunctionId(1);

    pub(super) fn new() -> Self {
        let mut table = Table::default();
        table.nameless("scope", false);
        table.nameless("unknown callers", false);
        let function = table.nameless("unknown", false);
        Self {
            table,
            binaries: Vec::new(),
            ranks: FxHashMap::default(),
            warnings: Vec::new(),
            unknown: [Place {
                function,
                line: None,
            }],
        }
    }

    pub(crate) fn of(&self, rank: &Rank) -> RankNames<'_> {
        let modules = self.ranks.get(&rank.id).map_or(&[][..], Vec::as_slice);
        RankNames {
            names: self,
            modules,
        }
    }

    pub(crate) fn functions(&self) -> &[Function] {
        &self.table.functions
    }

    pub(crate) fn function(&self, id: FunctionId) -> &Function {
        &self.functions()[id.index()]
    }

    /// The path that the compiler gave it.
    pub(crate) fn file(&self, id: FileId) -> &str {
        &self.table.files[id.index()]
    }

    /// Such as `solver.f90:12`, with as much of the path as tells the file from the run's others.
    pub(crate) fn brief(&self, line: SourceLine) -> String {
        let path = self.file(line.file);
        let is_distinct = |end: &&str| {
            let mut others = self.table.files.iter().filter(|other| *other != path);
            others.all(|other| !Path::new(other).ends_with(end))
        };
        let mut ends = path.rmatch_indices('/').map(|(at, _)| &path[at + 1..]);
        format!("{}:{}", ends.find(is_distinct).unwrap_or(path), line.line)
    }

    /// Which binaries are missing, changed or damaged.
    pub(crate) fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

/// The names of one rank's addresses.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RankNames<'a> {
    names: &'a Names,
    modules: &'a [Loaded],
}

impl<'a> RankNames<'a> {
    /// The function that holds an address, and then those that were inlined into it there.
    pub(crate) fn at(self, module: Option<u32>, address: u64) -> &'a [Place] {
        let found = module.and_then(|module| {
            let missing = || Some(&self.binary(module)?.0.missing.as_ref()?[..]);
            self.known(module, address).or_else(missing)
        });
        found.unwrap_or(&self.names.unknown)
    }

    /// The same for an address that side data holds, which has no module beside it.
    pub(crate) fn at_address(self, address: u64) -> &'a [Place] {
        let mut holders = (0..).zip(self.modules);
        let holder = holders.find(|(_, it)| it.span.contains(&address));
        self.at(holder.map(|(module, _)| module), address)
    }

    /// Where such an address is in its file.
    pub(crate) fn offset_of(self, address: u64) -> Option<u64> {
        let holder = self.modules.iter().find(|it| it.span.contains(&address))?;
        Some(address.wrapping_sub(holder.bias))
    }

    /// Nothing for an address whose binary could not be read.
    pub(super) fn known(self, module: u32, address: u64) -> Option<&'a [Place]> {
        let (binary, bias) = self.binary(module)?;
        binary.chains.get(address.wrapping_sub(bias))
    }

    fn binary(self, module: u32) -> Option<(&'a Binary, u64)> {
        let loaded = self.modules.get(module as usize)?;
        Some((&self.names.binaries[loaded.binary], loaded.bias))
    }
}

/// How to get the lines of a function that has none.
pub(crate) fn hint(function: &Function) -> Option<String> {
    let Function { name, library, .. } = function;
    let lack = match function.is_named {
        true => format!("{name} has no lines, as {library} has no debug information for it"),
        false => format!("{library} is stripped, so its functions have no names or lines"),
    };
    function.lacks_debug_info.then(|| {
        format!(
            "{lack}: compile it with -g (in Cargo's profile, debug = 1), or \
             install its debug package"
        )
    })
}
