//! The functions in the symbol table of a loaded file.

use std::fs::File;
use std::ops::Range;
use std::path::Path;
use std::ptr;

use object::NativeEndian;
use object::elf::{FileHeader64, SHT_DYNSYM, SHT_SYMTAB, STT_FILE, STT_FUNC};
use object::read::ReadCache;
use object::read::elf::{FileHeader, SectionHeader, Sym};
use scope_trace::os::{self, can_allocate};

#[derive(Debug, Default)]
pub(super) struct Symbols {
    /// Each one's addresses in the file, and where its name begins. In order of address.
    functions: Vec<(Range<u64>, u32)>,
    names: Vec<u8>,
    /// The first addresses of the private procedures of our Fortran module.
    pub(super) ours: Vec<u64>,
    /// Whether a Fortran program is a function of its own, which `main` merely calls.
    pub(super) has_fortran_program: bool,
    /// Where the variable is that stands for this file in `__cxa_atexit`.
    pub(super) dso_handle: Option<u64>,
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
        let find = |name: &[u8]| {
            let is_named = |at: u32| {
                names
                    .get(at as usize..)
                    .is_some_and(|it| it.starts_with(name))
            };
            entries
                .iter()
                .find(|it| is_named(it.st_name(endian)) && !it.is_undefined(endian))
        };
        // The local symbols of a source file follow the symbol that names it.
        let module = find(b"scope_profiler.f90\0");
        let locals = entries
            .iter()
            .skip_while(|it| module.is_none_or(|file| !ptr::eq(*it, file)));
        let locals = locals
            .skip(1)
            .take_while(|it| it.is_local() && it.st_type() != STT_FILE);
        let ours = locals.filter(|it| it.st_type() == STT_FUNC);
        Some(Self {
            ours: ours.map(|it| it.st_value(endian)).collect(),
            has_fortran_program: find(b"MAIN__\0").is_some(),
            dso_handle: find(b"__dso_handle\0").map(|it| it.st_value(endian)),
            functions,
            names,
        })
    }

    /// The addresses and the symbol of the function that holds `offset`.
    pub(super) fn function_at(&self, offset: u64) -> Option<(Range<u64>, &str)> {
        let after = (self.functions).partition_point(|(range, _)| range.start <= offset);
        let (range, name) = &self.functions[after.checked_sub(1)?];
        let name = std::ffi::CStr::from_bytes_until_nul(self.names.get(*name as usize..)?).ok()?;
        range
            .contains(&offset)
            .then_some((range.clone(), name.to_str().ok()?))
    }
}
