//! Reads ELF files: their sections, their symbols and their stubs.

mod file;
mod plt;
mod symbols;

pub(super) use file::{Elf, Fault, Sections};
pub(super) use plt::Stubs;
pub(super) use symbols::Symbols;
