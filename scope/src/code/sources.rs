//! Which source file each piece of a binary was compiled from.
//!
//! This is the only debug information that the measured program reads, and it does so only for the
//! settings that choose procedures by file. It takes the first entry of each unit, and no lines.

use std::fs::File;
use std::ops::Range;
use std::path::Path;

use gimli::{Dwarf, EndianSlice, NativeEndian};
use object::read::ReadCache;
use object::read::elf::ElfFile64;
use object::{CompressionFormat, Object, ObjectSection};
use scope_trace::os::{self, can_allocate};

#[derive(Debug, Default)]
pub(super) struct Sources {
    /// Addresses in the file, and an index into `files`. In order of address.
    pieces: Vec<(Range<u64>, usize)>,
    files: Vec<String>,
}

impl Sources {
    /// Nothing if the binary has no debug information of its own, or that is compressed.
    pub(super) fn read(path: &Path) -> Option<Self> {
        let file = os::open(File::options().read(true), path).ok()?;
        can_allocate(usize::try_from(file.metadata().ok()?.len()).ok()?).then_some(())?;
        let file = &ReadCache::new(file);
        let elf = ElfFile64::<object::NativeEndian, _>::parse(file).ok()?;
        let section = |id: gimli::SectionId| {
            let section = elf.section_by_name(id.name());
            let data = section
                .filter(|_| !id.name().contains("_loc"))
                .and_then(|it| it.compressed_data().ok());
            let data = data.filter(|it| it.format == CompressionFormat::None);
            Ok::<_, ()>(EndianSlice::new(
                data.map_or(&[], |it| it.data),
                NativeEndian,
            ))
        };
        let sources = Self::of_units(&Dwarf::load(section).ok()?).ok()?;
        (!sources.files.is_empty()).then_some(sources)
    }

    fn of_units(dwarf: &Dwarf<EndianSlice<'_, NativeEndian>>) -> gimli::Result<Self> {
        let (mut sources, mut units) = (Self::default(), dwarf.units());
        while let Some(header) = units.next()? {
            let unit = dwarf.unit(header)?;
            let [directory, name] = [unit.comp_dir, unit.name]
                .map(|it| it.map(|it| it.to_string_lossy()).unwrap_or_default());
            let mut ranges = dwarf.unit_ranges(&unit)?;
            while let Some(range) = ranges.next()? {
                // A linker leaves the code that it dropped at address 0.
                let piece = (range.begin..range.end, sources.files.len());
                sources.pieces.extend((range.begin != 0).then_some(piece));
            }
            let path = Path::new(&*directory).join(&*name);
            sources.files.push(path.to_string_lossy().into_owned());
        }
        sources.pieces.sort_by_key(|(range, _)| range.start);
        Ok(sources)
    }

    pub(super) fn file_at(&self, offset: u64) -> Option<&str> {
        let after = (self.pieces).partition_point(|(range, _)| range.start <= offset);
        let (range, file) = &self.pieces[after.checked_sub(1)?];
        range.contains(&offset).then(|| &*self.files[*file])
    }
}
