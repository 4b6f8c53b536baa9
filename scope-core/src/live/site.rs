//! The static that each annotation keeps, so that its region is looked up only once.

use std::sync::OnceLock;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Release};

use scope_trace::Location;

use super::call::{Call, region_described};
use super::name;
use crate::record::registry::UNREGISTERED;
use crate::record::thread;

/// Where an annotation stands.
#[derive(Clone, Copy, Debug)]
pub struct Source {
    file: &'static str,
    line: u32,
    column: u32,
    end: Option<(u32, u32)>,
}

impl Source {
    /// `extent` is the first line, last line and last column that the procedural macro saw.
    ///
    /// In code that another macro wrote, `line` is where that macro was used, and an extent that
    /// starts elsewhere does not belong to it.
    pub const fn new(
        file: &'static str,
        line: u32,
        column: u32,
        extent: Option<(u32, u32, u32)>,
    ) -> Self {
        let end = match extent {
            Some((first, last, column)) if first == line && last >= line => Some((last, column)),
            _ => None,
        };
        Self {
            file,
            line,
            column,
            end,
        }
    }

    fn location(&self) -> Location {
        let mut location = Location::new(self.file, Some(self.line));
        location.column = Some(self.column);
        (location.end_line, location.end_column) = self.end.unzip();
        location
    }
}

/// An annotation whose name never changes.
#[derive(Debug)]
pub struct Site {
    region: AtomicU32,
    name: Name,
    source: Source,
}

#[derive(Debug)]
enum Name {
    Given(&'static str),
    /// Returns the `type_name` of an item inside the function.
    OfFunction(fn() -> &'static str),
}

impl Site {
    /// A site with the user's own name.
    pub const fn named(name: &'static str, source: Source) -> Self {
        Self {
            region: AtomicU32::new(UNREGISTERED),
            name: Name::Given(name),
            source,
        }
    }

    /// A site named after the function that holds `inner_item`.
    pub const fn function(inner_item: fn() -> &'static str, source: Source) -> Self {
        Self {
            region: AtomicU32::new(UNREGISTERED),
            name: Name::OfFunction(inner_item),
            source,
        }
    }

    /// Begins a call.
    #[inline(always)]
    pub fn enter(&self) -> Call {
        match thread::epoch() {
            0 => Call::IDLE,
            _ => Call::begin(self.region()),
        }
    }

    #[inline(always)]
    pub(super) fn region(&self) -> u32 {
        match self.region.load(Acquire) {
            UNREGISTERED => self.register(),
            id => id,
        }
    }

    /// Threads that race here get the same region. After a refusal, the next call tries again.
    #[cold]
    #[inline(never)]
    fn register(&self) -> u32 {
        let region = region_described(|| {
            let name = match self.name {
                Name::Given(name) => name.to_owned(),
                Name::OfFunction(inner_item) => name::of_function(inner_item()),
            };
            (name, Some(self.source.location()))
        });
        region
            .inspect(|&region| self.region.store(region, Release))
            .unwrap_or(UNREGISTERED)
    }
}

/// A `region!` whose name is an expression.
#[derive(Debug)]
pub struct ComputedSite {
    /// Most such names are constants, which this spares the registry's lock.
    first: OnceLock<(Box<str>, u32)>,
    source: Source,
}

impl ComputedSite {
    /// A site that has seen no name yet.
    pub const fn new(source: Source) -> Self {
        Self {
            first: OnceLock::new(),
            source,
        }
    }

    /// Whether the name is worth computing.
    #[inline(always)]
    pub fn is_wanted() -> bool {
        thread::epoch() != 0 && (!thread::is_inside() || Self::refuse())
    }

    #[cold]
    fn refuse() -> bool {
        thread::count_dropped();
        false
    }

    /// Begins a call of `name`.
    #[inline]
    pub fn enter(&self, name: &(impl AsRef<str> + ?Sized)) -> Call {
        match self.first.get() {
            Some((first, region)) if **first == *name.as_ref() => Call::begin(*region),
            _ => Call::begin(self.look_up(name.as_ref())),
        }
    }

    fn look_up(&self, name: &str) -> u32 {
        let known = thread::known_region(name, self.source.file, self.source.line);
        let known = known.filter(|_| self.first.get().is_some());
        known.unwrap_or_else(|| self.register(name))
    }

    #[cold]
    fn register(&self, name: &str) -> u32 {
        let Some(region) = region_described(|| (name, Some(self.source.location()))) else {
            return UNREGISTERED;
        };
        thread::unrecorded(|| self.first.get_or_init(|| (name.into(), region)));
        region
    }
}
