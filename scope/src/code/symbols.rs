//! The functions in the symbol table of a loaded file.

use std::fs::File;
use std::ops::Range;
use std::path::Path;

use object::NativeEndian;
use object::elf::{FileHeader64, SHT_DYNSYM, SHT_SYMTAB, STT_FUNC};
use object::read::ReadCache;
use object::read::elf::{FileHeader, SectionHeader, Sym};
use scope_trace::os::{self, can_allocate};

#[derive(Debug, Default)]
pub(super) struct Symbols {
    /// Each one's addresses in the file, and where its name begins. In order of address.
    functions: Vec<(Range<u64>, u32)>,
    names: Vec<u8>,
}

impl Symbols {
    /// A stripped file has only those that it exports.
    pub(super) fn read(path: &Path) -> Option<Self> {
        let file = &ReadCache::new(os::open(File::options().read(true), path).ok()?);
        let header = FileHeader64::<NativeEndian>::parse(file).ok()?;
        let endian = header.endian().ok()?;
        let sections = header.section_headers(endian, file).ok()?;
        let of_type = |kind| sections.iter().find(|it| it.sh_type(endian) == kind);
        let table = of_type(SHT_SYMTAB).or_else(|| of_type(SHT_DYNSYM))?;
        let names = sections.get(table.sh_link(endian) as usize)?;
        let bytes = table.sh_size(endian).checked_add(names.sh_size(endian))?;
        can_allocate(usize::try_from(bytes).ok()?.checked_mul(3)?).then_some(())?;

        let entries: &[object::elf::Sym64<_>] = table.data_as_array(endian, file).ok()?;
        let functions = entries
            .iter()
            .filter(|it| it.st_type() == STT_FUNC && it.st_size(endian) > 0);
        let mut functions = Vec::from_iter(functions.map(|it| {
            let start = it.st_value(endian);
            (
                start..start.saturating_add(it.st_size(endian)),
                it.st_name(endian),
            )
        }));
        functions.sort_by_key(|(range, _)| range.start);
        let names = names.data(endian, file).ok()?.to_vec();
        Some(Self { functions, names })
    }

    /// The first address and the symbol of the function that holds `offset`.
    pub(super) fn function_at(&self, offset: u64) -> Option<(u64, &str)> {
        let after = (self.functions).partition_point(|(range, _)| range.start <= offset);
        let (range, name) = &self.functions[after.checked_sub(1)?];
        let name = std::ffi::CStr::from_bytes_until_nul(self.names.get(*name as usize..)?).ok()?;
        range
            .contains(&offset)
            .then_some((range.start, name.to_str().ok()?))
    }
}
