//! The stubs through which a binary calls other libraries. They have no symbols.
//!
//! Each jumps through a slot that the loader fills, and that slot's relocation names the function.

use std::ops::Range;

use object::RelocationTarget;
use object::{Architecture, Object, ObjectSection, ObjectSymbol, ObjectSymbolTable};
use rustc_hash::FxHashMap;

use super::file::{Elf, Fault};

/// The opcode of x86-64's `jmp *slot(%rip)`, which four bytes of distance follow.
const JUMP: [u8; 2] = [0xff, 0x25];
const JUMP_BYTES: usize = 6;
/// `endbr64`, with which a stub may begin.
const LANDING_PAD: [u8; 4] = [0xf3, 0x0f, 0x1e, 0xfa];

#[derive(Default)]
pub(crate) struct Stubs {
    sections: Vec<Range<u64>>,
    /// By wanted address.
    targets: FxHashMap<u64, String>,
}

impl Stubs {
    /// Finds those that hold one of `addresses`.
    pub(crate) fn read(elf: &Elf, addresses: &[u64]) -> Result<Self, Fault> {
        let file = elf.parse()?;
        let mut stubs = Self::default();
        let mut slots = FxHashMap::<u64, Vec<u64>>::default();
        for name in [".plt", ".plt.sec", ".plt.got", ".iplt"] {
            let Some(section) = file.section_by_name(name) else {
                continue;
            };
            let range = section.address()..section.address().saturating_add(section.size());
            if file.architecture() == Architecture::X86_64 {
                let code = section.data()?;
                let is_short = name == ".plt.got" && !code.starts_with(&LANDING_PAD);
                let size = if is_short { 8 } else { 16 };
                for &address in addresses.iter().filter(|it| range.contains(it)) {
                    let offset = (address - range.start) as usize / size * size;
                    let stub = code.get(offset..).and_then(|rest| rest.get(..size));
                    if let Some(slot) = stub.and_then(|it| slot(it, range.start + offset as u64)) {
                        slots.entry(slot).or_default().push(address);
                    }
                }
            }
            stubs.sections.push(range);
        }
        let symbols = file.dynamic_symbol_table().filter(|_| !slots.is_empty());
        let Some((symbols, relocations)) = symbols.zip(file.dynamic_relocations()) else {
            return Ok(stubs);
        };
        for (slot, relocation) in relocations {
            if let RelocationTarget::Symbol(index) = relocation.target()
                && let Some(addresses) = slots.remove(&slot)
            {
                let name = symbols.symbol_by_index(index)?.name()?;
                stubs
                    .targets
                    .extend(addresses.into_iter().map(|it| (it, name.to_owned())));
            }
        }
        Ok(stubs)
    }

    pub(crate) fn contains(&self, address: u64) -> bool {
        self.sections.iter().any(|range| range.contains(&address))
    }

    /// The symbol of the function that the stub at `address` leads to, if that is known.
    pub(crate) fn target(&self, address: u64) -> Option<&str> {
        self.targets.get(&address).map(String::as_str)
    }
}

/// The address of the slot that a stub jumps through.
fn slot(stub: &[u8], address: u64) -> Option<u64> {
    let at = stub
        .windows(JUMP_BYTES)
        .position(|it| it.starts_with(&JUMP))?;
    let distance = i32::from_le_bytes(*stub[at + JUMP.len()..].first_chunk()?);
    let next = address.checked_add((at + JUMP_BYTES) as u64)?;
    next.checked_add_signed(distance.into())
}
