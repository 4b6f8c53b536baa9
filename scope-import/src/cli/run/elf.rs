//! What the loader will make of an executable or a library.

use std::fs::File;
use std::path::Path;

use object::elf::{DT_NEEDED, FileHeader64, PT_INTERP};
use object::read::elf::{Dyn, FileHeader, ProgramHeader};
use object::{Endianness, ReadCache};

#[derive(Debug, Default)]
pub(super) struct Linkage {
    /// It names a loader, which is what reads `LD_PRELOAD`.
    pub is_dynamic: bool,
    /// It was linked with scope.
    pub has_recorder: bool,
    /// The libraries that it asks for.
    pub needs: Vec<String>,
    /// In a build of the MPI wrappers, the product and the version that they are for.
    pub wraps: Option<(String, String)>,
}

impl Linkage {
    /// Nothing for a script, a file that cannot be read, or one that is not 64-bit ELF.
    pub(super) fn of(path: &Path) -> Option<Self> {
        let file = &ReadCache::new(File::open(path).ok()?);
        let header = FileHeader64::<Endianness>::parse(file).ok()?;
        let endian = header.endian().ok()?;
        let mut linkage = Self::default();
        for segment in header.program_headers(endian, file).ok()? {
            linkage.is_dynamic |= segment.p_type(endian) == PT_INTERP;
            if let Ok(Some(mut notes)) = segment.notes(endian, file) {
                while let Ok(Some(note)) = notes.next() {
                    linkage.has_recorder |= note.name() == b"scope-copy";
                    if note.name() == b"scope-mpi" {
                        let text = String::from_utf8_lossy(note.desc());
                        let parts = text.trim_end_matches('\0').split_once('\n');
                        linkage.wraps = parts.map(|(a, b)| (a.into(), b.into()));
                    }
                }
            }
        }
        let needs = || {
            let sections = header.sections(endian, file).ok()?;
            let (entries, names) = sections.dynamic(endian, file).ok()??;
            let names = sections.strings(endian, file, names).ok()?;
            let needed = entries.iter().filter(|it| it.tag(endian) == DT_NEEDED);
            let needed = needed.filter_map(|entry| entry.string(endian, names).ok());
            Some(
                needed
                    .map(|it| String::from_utf8_lossy(it).into())
                    .collect(),
            )
        };
        linkage.needs = needs().unwrap_or_default();
        Some(linkage)
    }
}
