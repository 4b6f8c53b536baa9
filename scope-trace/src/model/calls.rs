//! Calls, and the regions and threads they belong to.
//!
//! Every time in the model is in nanoseconds on the recording host's monotonic clock.

use std::borrow::Cow;
use std::fmt;

use crate::ids::RegionId;
use crate::wire::{Wire, wire_struct};

/// A process can name this many regions.
pub const MAX_REGIONS: usize = 1 << 24;

/// One completed call. All else is known by region or by thread, so this gains no fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Call {
    /// Index into the region table.
    pub region: u32,
    /// When the call was entered.
    pub start: i64,
    /// When it was left; never before `start`.
    pub end: i64,
}

impl Call {
    /// The field is a plain number for users of `scope-import`. Our own code takes this.
    #[doc(hidden)]
    #[inline(always)]
    pub fn region(&self) -> RegionId {
        RegionId(self.region)
    }
}

/// A place in the source. Lines and columns count from 1.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Location {
    /// The path as the compiler or the user gave it; never empty.
    pub file: String,
    /// The first line.
    pub line: Option<u32>,
    /// The column on the first line.
    pub column: Option<u32>,
    /// The last line.
    pub end_line: Option<u32>,
    /// The column on the last line.
    pub end_column: Option<u32>,
}
wire_struct!(Location: file, line, column, end_line, end_column);

impl Location {
    /// A location of which only the start is known.
    #[doc(hidden)]
    pub fn new(file: impl Into<String>, line: Option<u32>) -> Self {
        Self {
            file: file.into(),
            line,
            ..Self::default()
        }
    }
}

/// Prints `file:line`, or with `{:#}` as much of `file:line:col-line:col` as is known.
impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        let Some(line) = self.line else { return Ok(()) };
        write!(f, ":{line}")?;
        if !f.alternate() {
            return Ok(());
        }
        if let Some(column) = self.column {
            write!(f, ":{column}")?;
        }
        match (self.end_line, self.end_column) {
            (Some(line), Some(column)) => write!(f, "-{line}:{column}"),
            (Some(line), None) => write!(f, "-{line}"),
            (None, _) => Ok(()),
        }
    }
}

/// A region is its name, wherever that name is used.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RegionInfo {
    /// The name.
    pub name: String,
    /// Each place that uses the name, in order of first use.
    pub locations: Vec<Location>,
    /// Whether it is an instrumented procedure whose later calls were not recorded, for being too
    /// many and too short. Their time is their callers' own.
    pub is_throttled: bool,
}

/// Files list the throttled regions apart.
impl Wire for RegionInfo {
    fn put(&self, out: &mut Vec<u8>) {
        self.name.put(out);
        self.locations.put(out);
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        Some(Self::new(String::take(bytes)?, Vec::take(bytes)?))
    }
}

impl RegionInfo {
    /// What people are shown: the name, and a mark if its calls are not all there.
    #[doc(hidden)]
    pub fn title(&self) -> Cow<'_, str> {
        match self.is_throttled {
            true => format!("{} (throttled)", self.name).into(),
            false => Cow::Borrowed(&self.name),
        }
    }

    #[doc(hidden)]
    pub fn new(name: impl Into<String>, locations: impl IntoIterator<Item = Location>) -> Self {
        Self {
            name: name.into(),
            locations: Vec::from_iter(locations),
            is_throttled: false,
        }
    }
}

/// A thread that recorded something.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ThreadInfo {
    /// The name that the program gave it, or empty.
    pub name: String,
    /// The operating system's id for it, or 0.
    pub native_id: u64,
    /// Whether it is the thread that the process began with.
    pub is_main: bool,
    /// The start of its first completed call, or 0 if it has none.
    pub start: i64,
    /// The end of its last completed call, or 0 if it has none.
    pub end: i64,
}
wire_struct!(ThreadInfo: name, native_id, is_main, start, end);

/// Marks the `throttled` regions. A journal's regions may be missing yet.
pub(crate) fn mark_throttled(regions: &mut [RegionInfo], throttled: &[u32]) {
    for &region in throttled {
        if let Some(region) = regions.get_mut(region as usize) {
            region.is_throttled = true;
        }
    }
}
