//! The region of each place that makes spans.

use std::collections::BTreeMap;
use std::ptr;
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;
use scope_core::Region;
use scope_core::live::region_described;
use scope_core::record::thread;
use scope_trace::Location;
use tracing::Metadata;

use crate::error::warn;

type Site = &'static Metadata<'static>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Naming {
    /// `run`
    Plain,
    /// `solver::run`
    Qualified,
}

/// By the address of a site. A table for each thread needs no lock.
#[derive(Default)]
pub(super) struct Regions(FxHashMap<(usize, Naming), Region>);

impl Regions {
    #[inline]
    pub(super) fn get(&mut self, site: Site, naming: Naming) -> Option<Region> {
        let key = (ptr::from_ref(site).addr(), naming);
        (self.0.get(&key).copied()).or_else(|| self.register(key, site))
    }

    #[cold]
    fn register(&mut self, key: (usize, Naming), site: Site) -> Option<Region> {
        let region = region_described(|| {
            let name = match key.1 {
                Naming::Plain => site.name().to_owned(),
                Naming::Qualified => format!("{}::{}", module(site), site.name()),
            };
            (name, location(site))
        })
        .map(Region::from_id)?;
        if key.1 == Naming::Plain {
            thread::unrecorded(|| warn_of_clash(site));
        }
        if self.0.try_reserve(1).is_ok() {
            self.0.insert(key, region);
        }
        Some(region)
    }
}

fn module(site: Site) -> &'static str {
    site.module_path().unwrap_or(site.target())
}

fn location(site: Site) -> Option<Location> {
    site.file().map(|file| Location::new(file, site.line()))
}

/// Warns once for each name that two modules use.
fn warn_of_clash(site: Site) {
    /// The first site of each name, until it has been warned of.
    static FIRST: Mutex<BTreeMap<&str, Option<Site>>> = Mutex::new(BTreeMap::new());
    let mut firsts = FIRST.lock().unwrap_or_else(PoisonError::into_inner);
    let first = firsts.entry(site.name()).or_insert(Some(site));
    if let Some(first) = first.take_if(|first| module(first) != module(site)) {
        let [one, other] = [first, site].map(|site| match location(site) {
            Some(at) => format!("{} ({at})", module(site)),
            None => module(site).to_owned(),
        });
        warn(format_args!(
            "the spans {:?} of {one} and of {other} are counted as one region; \
             scope::qualified_layer() keeps them apart",
            site.name()
        ));
    }
}
