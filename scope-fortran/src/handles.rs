//! The handles of a session: small numbers for the regions of the process's one registry.

use std::process;
use std::sync::{Mutex, OnceLock};

use rustc_hash::{FxBuildHasher, FxHashMap};
use scope::{Region, internal};
use scope_trace::sync::Unpoisoned;

use crate::epoch;
use crate::status::{Fault, Result};
use crate::text::Name;

/// As the program holds it: counted from 1, and not to be trusted.
pub(crate) type Handle = i64;

/// Where a handle's region is in a list. That of a bad handle is past the end of any.
#[inline(always)]
pub(crate) fn index(handle: Handle) -> usize {
    usize::try_from((handle as u64).wrapping_sub(1)).unwrap_or(usize::MAX)
}

pub(crate) struct Table {
    /// The session that the handles belong to, or 0 before the first.
    epoch: u64,
    entries: Vec<(Region, Name)>,
    by_name: FxHashMap<Name, Handle>,
}

impl Table {
    const fn new(epoch: u64) -> Self {
        Self {
            epoch,
            entries: Vec::new(),
            by_name: FxHashMap::with_hasher(FxBuildHasher),
        }
    }

    pub(crate) fn find(&self, name: &Name) -> Option<Handle> {
        self.by_name.get(name).copied()
    }

    /// The regions in the order of their handles, leaving out the first `skipped`.
    pub(crate) fn regions(&self, skipped: usize) -> impl ExactSizeIterator<Item = Region> {
        self.entries.iter().skip(skipped).map(|&(region, _)| region)
    }

    pub(crate) fn get(&self, handle: Handle) -> Result<(Region, Name)> {
        self.entries.get(index(handle)).copied().ok_or_else(|| {
            let count = self.entries.len();
            Fault::InvalidArgument.because(format_args!(
                "{handle} is not the handle of a region: this session has registered {count}"
            ))
        })
    }

    fn add(&mut self, region: Region, name: Name) -> Result<Handle> {
        self.entries.try_reserve(1)?;
        self.by_name.try_reserve(1)?;
        Ok(*self.by_name.entry(name).or_insert_with(|| {
            self.entries.push((region, name));
            self.entries.len() as Handle
        }))
    }
}

/// Lends out the table of the session of `epoch`, unless that has ended.
pub(crate) fn with<T>(epoch: u64, work: impl FnOnce(&mut Table) -> Result<T>) -> Result<T> {
    lock(|table| {
        if table.epoch == epoch {
            work(table)
        } else {
            Err(Fault::inactive())
        }
    })
}

/// The handle of `name`, which is the next one if the name is new. The caller is unrecorded.
pub(crate) fn register(epoch: u64, name: Name) -> Result<(Handle, Region)> {
    let no_memory = || Fault::NoMemory.dropping_call("not enough memory for another region");
    let region = internal::region_unrecorded(&name).ok_or_else(no_memory)?;
    with(epoch, |table| Ok((table.add(region, name)?, region)))
}

/// The region and name of a handle, whose session may have ended.
pub(crate) fn entry(handle: Handle) -> Result<(Region, Name)> {
    lock(|table| table.get(handle))
}

/// The name of a handle, for a message.
pub(crate) fn name(handle: Handle) -> Name {
    entry(handle).map(|(_, name)| name).unwrap_or_default()
}

/// The session that the handles belong to, or 0 if there has been none.
pub(crate) fn latest_epoch() -> u64 {
    lock(|table| table.epoch)
}

/// A Rust host starts sessions without telling us, so a new one is noticed here.
fn lock<T>(work: impl FnOnce(&mut Table) -> T) -> T {
    internal::unrecorded(|| {
        let mut table = of_this_process().lock().unpoisoned();
        match epoch::current() {
            Some(epoch) if epoch != table.epoch => *table = Table::new(epoch),
            _ => {}
        }
        work(&mut table)
    })
}

/// The child of a fork gets a table of its own: a thread that it lacks may hold its parent's.
fn of_this_process() -> &'static Mutex<Table> {
    struct Generation {
        pid: u32,
        table: Mutex<Table>,
        child: OnceLock<Box<Generation>>,
    }
    static FIRST: OnceLock<Box<Generation>> = OnceLock::new();

    let (pid, mut link) = (process::id(), &FIRST);
    loop {
        let table = Mutex::new(Table::new(0));
        let generation = link.get_or_init(|| {
            Box::new(Generation {
                pid,
                table,
                child: OnceLock::new(),
            })
        });
        if generation.pid == pid {
            return &generation.table;
        }
        link = &generation.child;
    }
}
