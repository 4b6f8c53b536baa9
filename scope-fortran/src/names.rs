//! The names that a thread has used, and the places in the source where it used them.

use rustc_hash::{FxBuildHasher, FxHashMap};
use scope::Region;
use scope_trace::Location;

use crate::handles::Handle;
use crate::site::{self, Place, Side, Site};
use crate::text::{self, Spelling};

/// Bounds the search through the places of one name. Further ones are not noted.
const MAX_PLACES: usize = 512;

/// The names that one thread has used in this session. They keep a miss of its cache off the locks.
pub(crate) struct Names(FxHashMap<Spelling, Known>);

impl Names {
    pub(crate) const fn new() -> Self {
        Self(FxHashMap::with_hasher(FxBuildHasher))
    }

    pub(crate) fn get(&self, name: &[u8]) -> Option<(Handle, Region)> {
        let known = self.0.get(text::spelling(name))?;
        Some((known.handle, known.region))
    }

    /// The handle for `site`, if there is nothing more to note about it.
    pub(crate) fn noted(&self, site: Site) -> Option<Handle> {
        let known = self.0.get(text::spelling(site.name))?;
        known.has_noted(site).then_some(known.handle)
    }

    /// Whether there is memory for one more name.
    pub(crate) fn make_room(&mut self) -> bool {
        self.0.try_reserve(1).is_ok()
    }

    /// Remembers the name of `site`, after [`make_room`](Self::make_room). Returns the location
    /// that the site begins or completes, unless that has been noted.
    pub(crate) fn note(&mut self, site: Site, handle: Handle, region: Region) -> Option<Location> {
        let new = Known {
            handle,
            region,
            noted: Vec::new(),
            begins: Vec::new(),
        };
        let known = self.0.entry(text::owned_spelling(site.name)).or_insert(new);
        known.note(site)
    }
}

struct Known {
    handle: Handle,
    region: Region,
    noted: Vec<Place>,
    begins: Vec<Location>,
}

impl Known {
    fn has_noted(&self, site: Site) -> bool {
        self.noted.contains(&site.place()) || self.noted.len() == MAX_PLACES
    }

    fn note(&mut self, site: Site) -> Option<Location> {
        if self.has_noted(site) {
            return None;
        }
        self.noted
            .try_reserve(1)
            .and(self.begins.try_reserve(1))
            .ok()?;
        self.noted.push(site.place());
        let here = site::location(site.file, site.line)?;
        if site.side == Side::Begin {
            self.begins.push(here.clone());
            return Some(here);
        }
        let above = |begin: &&Location| begin.file == here.file && begin.line <= here.line;
        let begin = self
            .begins
            .iter()
            .filter(above)
            .max_by_key(|begin| begin.line)?;
        let mut span = begin.clone();
        span.end_line = here.line;
        Some(span)
    }
}
