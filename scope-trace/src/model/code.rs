//! The files that a process runs code from. Addresses are stored raw, and named with these later.

use std::path::PathBuf;

use crate::wire::wire_struct;

/// An executable or a shared library, where it was loaded.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Module {
    /// Absolute, or [`VDSO`](Self::VDSO).
    pub path: PathBuf,
    /// What the linker made to tell it from any other build, or nothing.
    pub build_id: Vec<u8>,
    /// An address less this is the address in the file.
    pub bias: u64,
    /// Its first address.
    pub start: u64,
    /// The address after its last.
    pub end: u64,
    /// The file's length, or 0. With `modified_ns`, it stands in for a build id.
    pub file_size: u64,
    /// When the file was last written, since 1970, or 0.
    pub modified_ns: i64,
}
wire_struct!(Module: path, build_id, bias, start, end, file_size, modified_ns);

impl Module {
    /// The path of the code that the kernel lends to every process.
    pub const VDSO: &str = "[vdso]";
}

/// A place in the code of a process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CodeAddress {
    /// Index into [`Extras::modules`](crate::Extras::modules).
    pub module: u32,
    /// As the process saw it.
    pub address: u64,
}
wire_struct!(CodeAddress: module, address);

/// A region that stands for a piece of code. The recorder names it as well as a symbol table can,
/// and whoever reads the trace names it again from the debug information.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CodeRegion {
    /// Index into the region table.
    pub region: u32,
    /// Where the code is.
    pub at: CodeAddress,
    /// Whether a function begins there. If not, the place may be in one that was inlined.
    pub is_entry: bool,
    /// How many bytes of code the function has that begins there, or 0.
    pub length: u32,
    /// Its name, in which `{function}` and `{line}` are still to be filled in.
    pub pattern: String,
}
wire_struct!(CodeRegion: region, at, is_entry, length, pattern);

impl CodeRegion {
    /// The pattern of a region that is a whole procedure.
    pub const PROCEDURE: &str = "{function}";

    /// Fills in a pattern. The `offset` in the file stands in for a line that is not known.
    pub fn name(pattern: &str, function: &str, line: Option<u32>, offset: u64) -> String {
        let line = line.map_or_else(|| format!("{offset:#x}"), |line| line.to_string());
        // A function without a name is called `file+offset`, and the offset need not be said twice.
        let file = function.strip_suffix(&format!("+{line}"));
        let function = file
            .filter(|_| pattern.contains("{line}"))
            .unwrap_or(function);
        (pattern.replace("{line}", &line)).replace("{function}", function)
    }
}

/// What a recording knows by its address, apart from samples.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Code {
    /// The regions that are still to get their final names. The image in a profile has none.
    pub regions: Vec<CodeRegion>,
    /// The addresses that side data holds.
    pub addresses: Vec<CodeAddress>,
    /// The regions whose later calls were not recorded, for being too many and too short.
    pub throttled: Vec<u32>,
}
wire_struct!(Code: regions, addresses, throttled);

impl Code {
    /// The key of the metadata that says that hooks are called even for what is inlined.
    pub const HOOKS: &str = "instrumented_with";

    /// Every region that it names.
    pub(crate) fn regions(&self) -> impl Iterator<Item = u32> {
        let named = self.regions.iter().map(|it| it.region);
        named.chain(self.throttled.iter().copied())
    }
}
