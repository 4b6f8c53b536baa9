//! An ELF file, of which only the parts that are asked for are read.
//!
//! It is not mapped, because a file that a linker shrinks under a mapping ends the process.

use std::borrow::Cow;
use std::fs::File;
use std::path::{Path, PathBuf};

use gimli::SectionId;
use object::{Object, ObjectSection, ReadCache};

/// What is wrong with a file.
pub(crate) type Fault = Box<dyn std::error::Error + Send + Sync>;

pub(super) type Parsed<'a> = object::File<'a, &'a ReadCache<File>>;

pub(crate) type Sections<'a> = gimli::DwarfSections<Cow<'a, [u8]>>;

/// zlib can do no better, so a section that claims more is damaged.
const MAX_COMPRESSION: u64 = 1100;

/// The sections that hold functions and lines. Those of variables can be the largest of all.
const NEEDED: [SectionId; 9] = [
    SectionId::DebugAbbrev,
    SectionId::DebugAddr,
    SectionId::DebugInfo,
    SectionId::DebugLine,
    SectionId::DebugLineStr,
    SectionId::DebugRanges,
    SectionId::DebugRngLists,
    SectionId::DebugStr,
    SectionId::DebugStrOffsets,
];

pub(crate) struct Elf {
    pub path: PathBuf,
    pub metadata: std::fs::Metadata,
    /// Empty if it has none.
    pub build_id: Vec<u8>,
    data: ReadCache<File>,
}

impl Elf {
    pub(crate) fn open(path: &Path) -> Result<Self, Fault> {
        // Opening a pipe would wait for a writer.
        if !path.metadata()?.is_file() {
            return Err("it is not a file".into());
        }
        let file = File::open(path)?;
        let mut elf = Self {
            path: path.to_owned(),
            metadata: file.metadata()?,
            build_id: Vec::new(),
            data: ReadCache::new(file),
        };
        elf.build_id = elf.parse()?.build_id()?.unwrap_or_default().to_vec();
        Ok(elf)
    }

    pub(super) fn parse(&self) -> Result<Parsed<'_>, Fault> {
        Ok(object::File::parse(&self.data)?)
    }

    /// Whether something wrote to it since it was opened.
    pub(crate) fn was_rewritten(&self) -> bool {
        self.path.metadata().is_ok_and(|now| {
            now.created().ok() == self.metadata.created().ok()
                && now.modified().ok() != self.metadata.modified().ok()
        })
    }

    pub(crate) fn endian(&self) -> Result<gimli::RunTimeEndian, Fault> {
        Ok(match self.parse()?.is_little_endian() {
            true => gimli::RunTimeEndian::Little,
            false => gimli::RunTimeEndian::Big,
        })
    }

    pub(crate) fn has_dwarf(&self) -> bool {
        self.parse().is_ok_and(|file| file.has_debug_symbols())
    }

    /// The name and CRC-32 of the file that its debug information was moved to.
    pub(crate) fn debug_link(&self) -> Option<(PathBuf, u32)> {
        let (name, crc) = self.parse().ok()?.gnu_debuglink().ok()??;
        Some((str::from_utf8(name).ok()?.into(), crc))
    }

    /// The path and build id of the file in which `dwz` put what it shares with other binaries.
    pub(crate) fn supplement_link(&self) -> Option<(PathBuf, Vec<u8>)> {
        let (name, id) = self.parse().ok()?.gnu_debugaltlink().ok()??;
        Some((str::from_utf8(name).ok()?.into(), id.to_vec()))
    }

    pub(crate) fn dwarf(&self) -> Result<Sections<'_>, Fault> {
        let file = self.parse()?;
        Sections::load(|id| section(&file, NEEDED.contains(&id).then(|| id.name())))
    }

    /// Those of a `.dwo` file.
    pub(crate) fn split_dwarf(&self) -> Result<Sections<'_>, Fault> {
        let file = self.parse()?;
        Sections::load(|id| section(&file, id.dwo_name().filter(|_| NEEDED.contains(&id))))
    }

    /// Those of a `.dwp` file, whose index refers to all of them.
    pub(crate) fn package(&self) -> Result<gimli::DwarfPackageSections<Cow<'_, [u8]>>, Fault> {
        let file = self.parse()?;
        gimli::DwarfPackageSections::load(|id| section(&file, id.dwo_name()))
    }
}

/// Empty if it is not there.
fn section<'a>(file: &Parsed<'a>, name: Option<&str>) -> Result<Cow<'a, [u8]>, Fault> {
    let Some(section) = name.and_then(|name| file.section_by_name(name)) else {
        return Ok(Cow::default());
    };
    let stored = section.compressed_data()?;
    if stored.uncompressed_size > (stored.data.len() as u64).saturating_mul(MAX_COMPRESSION) {
        return Err("a section claims an impossible size".into());
    }
    Ok(stored.decompress()?)
}
