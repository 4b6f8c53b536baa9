//! Finds regions by name, and notes the places in the source that use them.

use scope::{Region, internal};

use crate::handles::{self, Handle};
use crate::site::{self, Side, Site};
use crate::status::{Fault, Result};
use crate::{reentry, text, thread};

/// The handle of `name`, for a program that keeps it.
pub(crate) fn register(epoch: u64, name: &[u8], file: &[u8], line: i64) -> Result<Handle> {
    let site = Site::unplaced(name, Side::Begin);
    if file.is_empty() {
        return look_up(epoch, site);
    }
    // This file need not be a literal, so its address says nothing.
    let (handle, region, location) = reentry::enter(|| {
        let (handle, region) = ask_table(epoch, site)?;
        Ok((handle, region, site::location(file, line)))
    })?;
    if let Some(location) = location {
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
    let site = Site {
        name,
        file,
        line,
        side,
    };
    thread::recall(epoch, site).map_or_else(|| find_and_note(epoch, site), Ok)
}

fn find_and_note(epoch: u64, site: Site) -> Result<Handle> {
    let known = thread::update(epoch, |thread| Ok(thread.names.get(site.name)))?;
    let (handle, region) = known.map_or_else(|| reentry::enter(|| ask_table(epoch, site)), Ok)?;
    let location = thread::update(epoch, |thread| {
        // The call goes ahead even if there is no memory to remember its name.
        if !thread.names.make_room() {
            return Ok(None);
        }
        // The cache is large, and would be left behind by a thread that is already ending.
        if thread::will_be_freed() {
            thread.cache.allocate();
            thread.cache.set(site, handle);
        }
        Ok(thread.names.note(site, handle, region))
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
            let handle = table.find(&name).ok_or_else(|| Fault::unmatched(&name))?;
            Ok((handle, table.get(handle)?.0))
        }),
    }
}
