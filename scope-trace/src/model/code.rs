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
