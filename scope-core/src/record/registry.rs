//! The process's regions. The same name is the same region, in any language and any session.

use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};
use scope_trace::log::{Note, Notebook};
use scope_trace::os::{Latch, Writing, can_allocate};
use scope_trace::{Location, MAX_REGIONS, RegionInfo};

use crate::journal::Spool;

/// Locations of one region beyond this many are not kept.
const MAX_LOCATIONS: usize = 256;
/// Takes the calls of the names that were refused.
pub const UNREGISTERED: u32 = 0;

pub(super) static REGISTRY: Latch<Registry> = Latch::new(Registry {
    ids: FxHashMap::with_hasher(FxBuildHasher),
    entries: Vec::new(),
    spool: None,
});

pub struct Registry {
    ids: FxHashMap<&'static str, u32>,
    entries: Vec<Entry>,
    /// The journal, if there is one. Each new region or location is noted there.
    spool: Option<Arc<Spool>>,
}

struct Entry {
    /// A region lasts as long as the process.
    name: &'static str,
    sites: Vec<Site>,
}

struct Site {
    location: Location,
    lifetime: Lifetime,
}

/// How long a location is remembered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lifetime {
    /// As long as a Rust handle is valid.
    Process,
    /// As long as a Fortran or C handle is.
    Session,
}

/// For callers that are running unrecorded already.
pub fn lock() -> Writing<'static, Registry> {
    let mut registry = REGISTRY.write();
    if registry.entries.is_empty() {
        registry.entries.push(Entry {
            name: "(unregistered)",
            sites: Vec::new(),
        });
    }
    registry
}

impl Registry {
    /// The id of `name`, or nothing if there is no room for another.
    pub fn intern(&mut self, name: &str) -> Option<u32> {
        if let Some(&id) = self.ids.get(name) {
            return Some(id);
        }
        self.ids.try_reserve(1).ok()?;
        let id = self.add(name)?;
        self.ids.insert(self.name(id), id);
        Some(id)
    }

    /// A region that is like no other, even of the same name: one that stands for a piece of code.
    pub fn add(&mut self, name: &str) -> Option<u32> {
        self.entries.try_reserve(1).ok()?;
        if self.entries.len() == MAX_REGIONS || !can_allocate(4 * name.len() + 4096) {
            return None;
        }
        let id = self.entries.len() as u32;
        self.entries.push(Entry {
            name: String::leak(name.into()),
            sites: Vec::new(),
        });
        self.announce(id);
        Some(id)
    }

    /// The id of `name`, if one of its locations starts on that line.
    pub(super) fn find(&self, name: &str, file: &str, line: u32) -> Option<u32> {
        let id = *self.ids.get(name)?;
        self.is_located(id, file, line).then_some(id)
    }

    /// Whether a location of the region starts on that line.
    pub fn is_located(&self, id: u32, file: &str, line: u32) -> bool {
        self.entries[id as usize]
            .sites
            .iter()
            .any(|Site { location, lifetime }| {
                *lifetime == Lifetime::Process
                    && location.line == Some(line)
                    && location.file == file
            })
    }

    /// Adds a location, or completes the end of one that starts at the same place.
    pub fn locate(&mut self, id: u32, location: Location, lifetime: Lifetime) {
        if id == UNREGISTERED || location.file.is_empty() {
            return;
        }
        let sites = &mut self.entries[id as usize].sites;
        let has_room = sites.len() < MAX_LOCATIONS && sites.try_reserve(1).is_ok();
        let same_start = |Site {
                              location: known, ..
                          }: &&mut Site| {
            (known.line, known.column) == (location.line, location.column)
                && known.file == location.file
        };
        match sites.iter_mut().find(same_start) {
            Some(site) if site.location.end_line < location.end_line => site.location = location,
            None if has_room => sites.push(Site { location, lifetime }),
            _ => return,
        }
        self.announce(id);
    }

    pub fn name(&self, id: u32) -> &'static str {
        self.entries[id as usize].name
    }

    /// Whether the region was [added](Self::add), and so has no begin or end that a user wrote.
    pub fn is_code(&self, id: u32) -> bool {
        id != UNREGISTERED && self.ids.get(self.name(id)) != Some(&id)
    }

    /// The first place that uses it.
    pub fn location(&self, id: u32) -> Option<&Location> {
        Some(&self.entries[id as usize].sites.first()?.location)
    }

    /// Every region, by id. One that was [added](Self::add) under a name that is taken gets a number.
    pub fn table(&self) -> Vec<RegionInfo> {
        let mut uses = FxHashMap::default();
        let info = |(id, entry): (u32, &Entry)| {
            let (mut info, owner) = (entry.info(), self.ids.get(entry.name));
            if self.is_code(id) {
                let count = uses.entry(entry.name).or_insert(u32::from(owner.is_some()));
                *count += 1;
                if *count > 1 {
                    info.name = format!("{} #{count}", entry.name);
                }
            }
            info
        };
        (0..).zip(&self.entries).map(info).collect()
    }

    pub fn forget_session_locations(&mut self) {
        for entry in &mut self.entries {
            entry
                .sites
                .retain(|site| site.lifetime == Lifetime::Process);
        }
    }

    /// Sends all regions, now and to come, to a journal. Returns the one that had them before.
    pub fn follow(&mut self, spool: Option<Arc<Spool>>) -> Option<Arc<Spool>> {
        let previous = std::mem::replace(&mut self.spool, spool);
        if self.spool.is_some() {
            (0..self.entries.len() as u32).for_each(|id| self.announce(id));
        }
        previous
    }

    fn announce(&self, id: u32) {
        if let Some(spool) = &self.spool {
            spool.note(&Note::Region {
                id,
                info: self.entries[id as usize].info(),
            });
        }
    }
}

impl Entry {
    fn info(&self) -> RegionInfo {
        let locations = self.sites.iter().map(|site| site.location.clone());
        RegionInfo::new(self.name, locations)
    }
}
