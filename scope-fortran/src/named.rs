//! Regions by name, and the places in the source that use them.
//!
//! Each thread caches handles by name rather than in a static at each place. So a name may change
//! from call to call, and a Fortran macro is one statement.

use arrayvec::ArrayVec;
use rustc_hash::{FxBuildHasher, FxHashMap};
use scope::internal;
use scope::trace::Location;

use crate::handles::{self, Handle};
use crate::status::Result;
use crate::text::{self, MAX_SPELLING};
use crate::{calls, thread};

/// Bounds the search through the places of one name. Further ones are not noted.
const MAX_PLACES: usize = 512;

/// A line of a source file, as the caller gave it.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    pub(crate) file: &'a [u8],
    pub(crate) line: i64,
}

impl Place<'_> {
    pub(crate) const UNKNOWN: Self = Self {
        file: &[],
        line: -1,
    };

    fn location(self) -> Location {
        let line = i32::try_from(self.line)
            .ok()
            .and_then(|line| line.try_into().ok());
        Location::new(text::whole(self.file), line)
    }

    /// Tells places apart without reading the file's name, which is a literal.
    #[inline]
    fn key(self, side: Side) -> (usize, i64, Side) {
        (self.file.as_ptr().addr(), self.line, side)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Begin,
    End,
}

/// The names that one thread has used in this session.
pub(crate) struct Names(FxHashMap<ArrayVec<u8, MAX_SPELLING>, Known>);

impl Names {
    pub(crate) const fn new() -> Self {
        Self(FxHashMap::with_hasher(FxBuildHasher))
    }

    #[inline(always)]
    pub(crate) fn recall(&self, spelling: &[u8], place: Place, side: Side) -> Option<Handle> {
        let known = self.0.get(spelling)?;
        known.has_noted(place, side).then_some(known.handle)
    }
}

struct Known {
    handle: Handle,
    noted: Vec<(usize, i64, Side)>,
    begins: Vec<Location>,
}

impl Known {
    #[inline]
    fn has_noted(&self, place: Place, side: Side) -> bool {
        place.file.is_empty()
            || self.noted.contains(&place.key(side))
            || self.noted.len() >= MAX_PLACES
    }

    /// Returns the location that `place` begins or completes.
    fn note(&mut self, place: Place, side: Side) -> Option<Location> {
        if self.has_noted(place, side) {
            return None;
        }
        self.noted
            .try_reserve(1)
            .and(self.begins.try_reserve(1))
            .ok()?;
        self.noted.push(place.key(side));
        let here = place.location();
        if side == Side::Begin {
            self.begins.push(here.clone());
            return Some(here);
        }
        let above = |begin: &&Location| begin.file == here.file && begin.line <= here.line;
        let begin = self
            .begins
            .iter()
            .filter(above)
            .max_by_key(|begin| begin.line)?;
        Some(Location {
            end_line: here.line,
            ..begin.clone()
        })
    }
}

/// The handle of `name`, for a program that keeps it. Its `place` need not be a literal.
pub(crate) fn register(epoch: u64, name: &[u8], place: Place) -> Result<Handle> {
    let (handle, region) = handles::register(epoch, text::name(name))?;
    if !place.file.is_empty() {
        internal::add_location(region, place.location());
    }
    Ok(handle)
}

/// The handle for a begin at `place`.
#[inline(always)]
pub(crate) fn to_begin(epoch: u64, name: &[u8], place: Place) -> Result<Handle> {
    look_up(epoch, name, place, Side::Begin)
}

/// The handle for an end at `place`. It registers no name.
#[inline(always)]
pub(crate) fn to_end(epoch: u64, name: &[u8], place: Place) -> Result<Handle> {
    look_up(epoch, name, place, Side::End)
}

#[inline(always)]
fn look_up(epoch: u64, name: &[u8], place: Place, side: Side) -> Result<Handle> {
    let spelling = text::spelling(name);
    thread::recall(epoch, spelling, place, side)
        .map_or_else(|| learn(epoch, spelling, place, side), Ok)
}

#[cold]
#[inline(never)]
fn learn(epoch: u64, spelling: &[u8], place: Place, side: Side) -> Result<Handle> {
    // Refuses at once from inside the profiler, where the registry is out of reach.
    thread::update(epoch, |_| Ok(()))?;
    let name = text::name(spelling);
    let (handle, region) = match side {
        Side::Begin => handles::register(epoch, name)?,
        Side::End => handles::with(epoch, |table| {
            let handle = table.find(&name).ok_or_else(|| calls::unmatched(&name))?;
            Ok((handle, table.get(handle)?.0))
        })?,
    };
    let location = thread::update(epoch, |thread| {
        let names = &mut thread.names.0;
        // The call goes ahead even if there is no memory to remember its name.
        let known = names.try_reserve(1).ok().map(|()| {
            let new = Known {
                handle,
                noted: Vec::new(),
                begins: Vec::new(),
            };
            names
                .entry(spelling.iter().copied().collect())
                .or_insert(new)
        });
        Ok(known.and_then(|known| known.note(place, side)))
    })?;
    if let Some(location) = location {
        internal::add_location(region, location);
    }
    Ok(handle)
}
