//! What addresses stand for in the source: functions, files and lines.
//!
//! The recorder never fills these. The command line looks them up, and an HDF5 profile carries
//! them to machines that do not have the binaries.

use crate::ids::{FileId, FunctionId};
use crate::wire::wire_struct;

/// A line of source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SourceLine {
    /// The file that it is in.
    pub file: FileId,
    /// Counted from 1.
    pub line: u32,
}
wire_struct!(SourceLine: file, line);

/// A function as its author wrote it, with all the copies that the compiler made of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    /// Such as `solver::sweep`.
    pub name: String,
    /// The file name of the program or library that it is in.
    pub library: String,
    /// Where it is declared, or else the first of its lines that was seen.
    pub declared: Option<SourceLine>,
    /// If not, it stands for all the code in its library that has no name: `[libm.so.6]`.
    pub is_named: bool,
    /// Whether it has no lines, and would have them if its library had debug information.
    pub lacks_debug_info: bool,
}
wire_struct!(Function: name, library, declared, is_named, lacks_debug_info);

/// How far a function has got: the line that is running, or that made the call which is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    /// Which function.
    pub function: FunctionId,
    /// None without debug information, and in code that the compiler gave no line.
    pub line: Option<SourceLine>,
}
wire_struct!(Place: function, line);

/// What one address stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedAddress {
    /// Index into [`Extras::modules`](crate::Extras::modules).
    pub module: u32,
    /// As it was recorded.
    pub address: u64,
    /// The function that holds the address, and then those inlined into it there.
    pub places: Vec<Place>,
}
wire_struct!(NamedAddress: module, address, places);

/// The names of a rank's addresses.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RankSymbols {
    /// The table behind every [`FileId`] here.
    pub files: Vec<String>,
    /// The table behind every [`FunctionId`] here.
    pub functions: Vec<Function>,
    /// Those of a binary that could not be read are left out.
    pub addresses: Vec<NamedAddress>,
}
wire_struct!(RankSymbols: files, functions, addresses);

impl RankSymbols {
    /// Whether every id points into its table, and every address has a function.
    pub fn is_whole(&self) -> bool {
        let is_line =
            |line: Option<SourceLine>| line.is_none_or(|it| it.file.index() < self.files.len());
        let is_place = |it: &Place| it.function.index() < self.functions.len() && is_line(it.line);
        self.functions.iter().all(|it| is_line(it.declared))
            && (self.addresses.iter())
                .all(|it| !it.places.is_empty() && it.places.iter().all(is_place))
    }
}
