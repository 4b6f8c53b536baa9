//! Finds regions by name, and notes the places in the source that use them.

use rustc_hash::{FxBuildHasher, FxHashMap};
use scope::{Region, internal};
use scope_trace::Location;

use crate::handles::{self, Handle};
use crate::site::{self, Place, Side, Site};
use crate::status::Result;
use crate::text::{self, Spelling};
use crate::{calls, thread};

/// Bounds the search through the places of one name. Further ones are not noted.
const MAX_PLACES: usize = 512;

/// The names that one thread has used in this session. They keep a miss of its cache off the locks.
pub(crate) struct Names(FxHashMap<Spelling, Known>);

impl Names {
    pub(crate) const fn new() -> Self {
        Self(FxHashMap::with_hasher(FxBuildHasher))
    }
}

struct Known {
    handle: Handle,
    region: Region,
    noted: Vec<Place>,
    begins: Vec<Location>,
}

impl Known {
    /// The location that `site` begins or completes, unless that has been noted.
    fn note(&mut self, site: Site) -> Option<Location> {
        if self.noted.contains(&site.place()) || self.noted.len() == MAX_PLACES {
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

/// The handle of `name`, for a program that keeps it.
pub(crate) fn register(epoch: u64, name: &[u8], file: &[u8], line: i64) -> Result<Handle> {
    let site = Site::unplaced(name, Side::Begin);
    thread::check_outside()?;
    if file.is_empty() {
        return look_up(epoch, site);
    }
    // This file need not be a literal, so its address says nothing.
    let (handle, region) = ask_table(epoch, site)?;
    if let Some(location) = internal::unrecorded(|| site::location(file, line)) {
        internal::add_location(region, location);
    }
    Ok(handle)
}

/// The handle for a begin or an end. Only a begin registers a new name.
#[inline(always)]
pub(crate) fn look_up(epoch: u64, site: Site) -> Result<Handle> {
    match thread::cached(epoch, site) {
        Some(handle) => Ok(handle),
        None => learn(epoch, site.name, site.file, site.line, site.side),
    }
}

/// Takes the site in pieces, so that the hot path need not lay it out in memory.
#[cold]
#[inline(never)]
fn learn(epoch: u64, name: &[u8], file: &[u8], line: i64, side: Side) -> Result<Handle> {
    internal::keeping_errno(|| {
        find_and_note(
            epoch,
            Site {
                name,
                file,
                line,
                side,
            },
        )
    })
}

fn find_and_note(epoch: u64, site: Site) -> Result<Handle> {
    let name = site.name;
    let known = thread::update(epoch, |thread| {
        Ok(thread
            .names
            .0
            .get(text::spelling(name))
            .map(|known| (known.handle, known.region)))
    })?;
    let (handle, region) = known.map_or_else(|| ask_table(epoch, site), Ok)?;
    let location = thread::update(epoch, |thread| {
        // The call goes ahead even if there is no memory to remember its name.
        Ok(thread.names.0.try_reserve(1).ok().and_then(|()| {
            // The cache is large, and would be left behind by a thread that is already ending.
            if thread::will_be_freed() {
                thread.cache.set(site, handle);
            }
            let new = Known {
                handle,
                region,
                noted: Vec::new(),
                begins: Vec::new(),
            };
            thread
                .names
                .0
                .entry(text::owned_spelling(name))
                .or_insert(new)
                .note(site)
        }))
    })?;
    if let Some(location) = location {
        internal::add_location(region, location);
    }
    Ok(handle)
}

fn ask_table(epoch: u64, site: Site) -> Result<(Handle, Region)> {
    let name = text::name(site.name);
    match site.side {
        Side::Begin => handles::register(epoch, name),
        Side::End => handles::with(epoch, |table| {
            let handle = table.find(&name).ok_or_else(|| calls::unmatched(&name))?;
            Ok((handle, table.get(handle)?.0))
        }),
    }
}
