//! Reads from a loaded library which OpenMP runtime the loader has bound it to.

use std::ffi::{CStr, c_char};
use std::slice;

/// The public beginning of the loader's `struct link_map`.
#[repr(C)]
pub(super) struct LinkMap {
    bias: usize,
    pub name: *const c_char,
    dynamic: *const [usize; 2],
    pub next: *const LinkMap,
}

/// `Elf64_Rela`
#[repr(C)]
struct Relocation {
    offset: usize,
    kind: u32,
    symbol: u32,
    addend: isize,
}

const STRINGS: usize = 5;
const SYMBOLS: usize = 6;
/// The tags of a table of relocations and of its size: for calls, and for all else.
const TABLES: [(usize, usize); 2] = [(23, 2), (7, 8)];

impl LinkMap {
    /// The addresses that its references to OpenMP's functions now lead to.
    ///
    /// # Safety
    /// The library stays loaded while the result is in use.
    pub(super) unsafe fn openmp_targets(&self) -> impl Iterator<Item = usize> {
        // SAFETY: the loader has used these tables, and keeps them and the slots mapped.
        unsafe {
            let value = move |tag| {
                let entries = (0..).map(|index| *self.dynamic.add(index));
                let mut entries = entries.take_while(|[tag, _]| *tag != 0);
                entries.find_map(|[it, value]| (it == tag).then_some(value))
            };
            // glibc has made them absolute, unless they are in memory that it cannot write.
            let address =
                move |tag| value(tag).map(|it| if it < self.bias { it + self.bias } else { it });
            let tables = TABLES.into_iter().filter_map(move |(table, size)| {
                let count = value(size)? / size_of::<Relocation>();
                Some(slice::from_raw_parts(
                    address(table)? as *const Relocation,
                    count,
                ))
            });
            let (symbols, strings) = (address(SYMBOLS), address(STRINGS));
            tables.flatten().filter_map(move |relocation| {
                let symbol = (symbols? as *const libc::Elf64_Sym).add(relocation.symbol as usize);
                let name = CStr::from_ptr((strings? + (*symbol).st_name as usize) as *const c_char);
                let is_openmp = [&b"omp_"[..], b"GOMP_"].map(|it| name.to_bytes().starts_with(it));
                let slot = (self.bias + relocation.offset) as *const usize;
                is_openmp.contains(&true).then(|| slot.read_unaligned())
            })
        }
    }
}
