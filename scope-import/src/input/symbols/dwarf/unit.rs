//! Units, and the way from an entry to one that it refers to.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::OnceLock;

use gimli::{AttributeValue, Result, UnitOffset, UnitSectionOffset};
use rustc_hash::FxHashMap;

pub(super) type Reader<'a> = gimli::EndianSlice<'a, gimli::RunTimeEndian>;
pub(super) type Dwarf<'a> = gimli::Dwarf<Reader<'a>>;
pub(super) type Entry<'a> = gimli::DebuggingInformationEntry<Reader<'a>>;
pub(super) type Value<'a> = AttributeValue<Reader<'a>>;

/// The entries whose names begin the names of those inside them.
const SCOPES: [gimli::DwTag; 6] = [
    gimli::DW_TAG_class_type,
    gimli::DW_TAG_module,
    gimli::DW_TAG_namespace,
    gimli::DW_TAG_structure_type,
    gimli::DW_TAG_subprogram,
    gimli::DW_TAG_union_type,
];

pub(super) struct Unit<'a> {
    pub dwarf: &'a Dwarf<'a>,
    pub raw: gimli::Unit<Reader<'a>>,
    pub language: Option<gimli::DwLang>,
    /// The file that holds the names of its source files.
    lines: &'a Dwarf<'a>,
    /// Each scope that is in another, and that other.
    parents: OnceLock<Result<FxHashMap<UnitOffset, UnitOffset>>>,
}

impl<'a> Unit<'a> {
    pub(super) fn new(dwarf: &'a Dwarf<'a>, header: gimli::UnitHeader<Reader<'a>>) -> Result<Self> {
        let raw = dwarf.unit(header)?;
        let language = match raw
            .entry(raw.root_offset())?
            .attr_value(gimli::DW_AT_language)
        {
            Some(AttributeValue::Language(language)) => Some(language),
            _ => None,
        };
        Ok(Self {
            dwarf,
            raw,
            language,
            lines: dwarf,
            parents: OnceLock::new(),
        })
    }

    /// Gives a split unit what stayed in its skeleton.
    pub(super) fn adopt(&mut self, skeleton: &Self) {
        self.raw.copy_relocated_attributes(&skeleton.raw);
        self.raw.line_program = skeleton.raw.line_program.clone();
        self.raw.comp_dir = skeleton.raw.comp_dir;
        self.lines = skeleton.dwarf;
    }

    pub(super) fn text(&self, value: Value<'a>) -> Result<String> {
        let text = self.dwarf.attr_string(&self.raw, value)?;
        Ok(text.to_string_lossy().into_owned())
    }

    /// The path of one of its source files.
    pub(super) fn file(&self, index: u64) -> Result<Option<String>> {
        let Some(header) = self.raw.line_program.as_ref().map(|it| it.header()) else {
            return Ok(None);
        };
        let Some(file) = header
            .file(index)
            .filter(|_| index > 0 || header.version() >= 5)
        else {
            return Ok(None);
        };
        let text = |value| {
            Ok::<_, gimli::Error>(self.lines.attr_string(&self.raw, value)?.to_string_lossy())
        };
        let mut path = self.directory();
        // Directory 0 is that of the unit.
        if let Some(directory) = file
            .directory(header)
            .filter(|_| file.directory_index() > 0)
        {
            path.push(&*text(directory)?);
        }
        path.push(&*text(file.path_name())?);
        let path: PathBuf = path.components().collect();
        Ok(Some(path.to_string_lossy().into_owned()))
    }

    /// Where the compiler ran.
    pub(super) fn directory(&self) -> PathBuf {
        let directory = self
            .raw
            .comp_dir
            .map(|it| it.to_string_lossy().into_owned());
        directory.unwrap_or_default().into()
    }

    /// The module, namespace, class or function that an entry of those kinds is in.
    pub(super) fn parent(&self, entry: UnitOffset) -> Result<Option<UnitOffset>> {
        let parents = self.parents.get_or_init(|| self.find_parents());
        Ok(parents.as_ref().map_err(|it| *it)?.get(&entry).copied())
    }

    fn find_parents(&self) -> Result<FxHashMap<UnitOffset, UnitOffset>> {
        let (mut parents, mut open) = (FxHashMap::default(), Vec::new());
        let mut entries = self.raw.entries_raw(None)?;
        while !entries.is_empty() {
            let (depth, offset) = (entries.next_depth(), entries.next_offset());
            let Some(form) = entries.read_abbreviation()? else {
                continue;
            };
            entries.skip_attributes(form.attributes())?;
            while open.pop_if(|(outer, _)| *outer >= depth).is_some() {}
            if SCOPES.contains(&form.tag()) {
                parents.extend(open.last().map(|&(_, parent)| (offset, parent)));
                open.push((depth, offset));
            }
        }
        Ok(parents)
    }
}

/// The units of one file. Link-time optimisation and `dwz` make entries refer to other units.
pub(super) struct Units<'a> {
    pub dwarf: &'a Dwarf<'a>,
    pub headers: Vec<gimli::UnitHeader<Reader<'a>>>,
    /// What ended the list of headers early.
    pub fault: Option<gimli::Error>,
    referred_to: Vec<OnceLock<Result<Box<Unit<'a>>>>>,
}

impl<'a> Units<'a> {
    pub(super) fn new(dwarf: &'a Dwarf<'a>) -> Self {
        let (mut headers, mut fault) = (Vec::new(), None);
        for header in dwarf.units() {
            match header {
                Ok(header) => headers.push(header),
                Err(error) => {
                    fault = Some(error);
                    break;
                }
            }
        }
        let referred_to = headers.iter().map(|_| OnceLock::new()).collect();
        Self {
            dwarf,
            headers,
            fault,
            referred_to,
        }
    }

    pub(super) fn find(&self, offset: gimli::DebugInfoOffset) -> Result<(&Unit<'a>, UnitOffset)> {
        let missing = gimli::Error::NoEntryAtGivenOffset(offset.0 as u64);
        let after = self
            .headers
            .partition_point(|it| it.offset() <= UnitSectionOffset(offset.0));
        let index = after.checked_sub(1).ok_or(missing)?;
        let header = self.headers[index];
        let unit =
            self.referred_to[index].get_or_init(|| Unit::new(self.dwarf, header).map(Box::new));
        let unit = unit.as_ref().map_err(|it| *it)?;
        Ok((unit, offset.to_unit_offset(&header).ok_or(missing)?))
    }
}

/// The places in sorted `addresses` of those in `range`.
///
/// A linker leaves the entries of code that it dropped at address 0, where they overlap real code.
pub(super) fn within(addresses: &[u64], range: gimli::Range) -> Range<usize> {
    if range.begin == 0 {
        return 0..0;
    }
    let first = addresses.partition_point(|&it| it < range.begin);
    first..first + addresses[first..].partition_point(|&it| it < range.end)
}
