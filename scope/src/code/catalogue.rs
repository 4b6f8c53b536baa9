//! The code that this process has met. Like a region, it outlasts a session.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use scope_core::Region;
use scope_core::record::registry::{self, Registry};
use scope_core::record::{Recording, Storage, thread};
use scope_trace::log::Ledger;
use scope_trace::os::{can_allocate, interrupted_allocator};
use scope_trace::sync::Unpoisoned;
use scope_trace::{CodeAddress, CodeRegion, Module, binaries, demangle};

use super::binary::Binary;
use super::loader::module_at;

/// Only locked under the registry's lock, so that a fork never finds it taken.
static CATALOGUE: Mutex<Catalogue> = Mutex::new(Catalogue {
    binaries: Vec::new(),
    regions: FxHashMap::with_hasher(FxBuildHasher),
    addresses: FxHashSet::with_hasher(FxBuildHasher),
    originals: FxHashMap::with_hasher(FxBuildHasher),
    recording: Weak::new(),
    stem: None,
    pid: 0,
});

/// The module of each address here is an index into `binaries`. A ledger has its own numbers.
pub(super) struct Catalogue {
    pub(super) binaries: Vec<Binary>,
    regions: FxHashMap<(CodeAddress, &'static str), CodeRegion>,
    addresses: FxHashSet<CodeAddress>,
    /// By module and symbol, the first address of a procedure that the compiler made copies of.
    pub(super) originals: FxHashMap<(u32, String), CodeAddress>,
    /// The latest session's, the path of its trace, and the process that it belongs to.
    recording: Weak<Recording>,
    stem: Option<PathBuf>,
    pid: u32,
}

/// The region that stands for the code at `address`. In `pattern`, `{function}` and `{line}`
/// become those of that code, as in `omp parallel {function}:{line}`.
///
/// This is slow, so keep the answer. It is nothing inside the profiler, without memory, and for an
/// address in no file.
pub fn region_at(address: usize, pattern: &'static str) -> Option<Region> {
    with_place(address, |catalogue, registry, at| {
        catalogue.region(registry, at, pattern)
    })
}

/// Has this and later sessions save what it takes to name `address`, which side data holds.
///
/// This is slow, so do it once for each address. It fails as [`region_at`] does.
pub fn note_address(address: usize) -> bool {
    let noted = with_place(address, |catalogue, _, at| {
        catalogue.addresses.try_reserve(1).ok()?;
        if catalogue.addresses.insert(at) {
            catalogue.tell(at, Ledger::add_code_address);
        }
        Some(())
    });
    noted.is_some()
}

/// Whether naming `address` begins with reading its file's symbols, which can take milliseconds.
/// The caller is running unrecorded, and may allocate.
pub fn is_in_unread_file(address: usize) -> bool {
    module_at(address as u64).is_some_and(|listed| {
        let (_registry, catalogue) = (registry::lock(), CATALOGUE.lock().unpoisoned());
        !(catalogue.binaries.iter()).any(|it| it.listed == listed && it.has_symbols_at_hand())
    })
}

/// Tells a session, whose trace is at `stem`, all that is known and from now on each addition.
pub(crate) fn follow(recording: &Arc<Recording>, stem: &Path) {
    let (_registry, mut catalogue) = (registry::lock(), CATALOGUE.lock().unpoisoned());
    (catalogue.stem, catalogue.pid) = (Some(stem.to_owned()), std::process::id());
    if catalogue.recording.as_ptr() != Arc::as_ptr(recording) {
        catalogue.recording = Arc::downgrade(recording);
        (catalogue.regions.values()).for_each(|region| catalogue.tell_region(region));
        for &at in &catalogue.addresses {
            catalogue.tell(at, Ledger::add_code_address);
        }
    }
    catalogue.keep_for_journal();
}

/// Tells the session that has ended no more.
pub(crate) fn unfollow() {
    let _registry = registry::lock();
    CATALOGUE.lock().unpoisoned().recording = Weak::new();
}

/// Keeps the binaries beside the trace at `stem`, so that a rebuild does not cost it its names.
pub(crate) fn keep_binaries(stem: &Path) {
    let modules = {
        let _registry = registry::lock();
        CATALOGUE.lock().unpoisoned().modules()
    };
    if !modules.is_empty() {
        binaries::keep(stem, &modules);
    }
}

fn with_place<T>(
    address: usize,
    work: impl FnOnce(&mut Catalogue, &mut Registry, CodeAddress) -> Option<T>,
) -> Option<T> {
    if thread::may_hold_lock() {
        return None;
    }
    thread::unrecorded(|| with_place_unrecorded(address, work))
}

pub(super) fn with_place_unrecorded<T>(
    address: usize,
    work: impl FnOnce(&mut Catalogue, &mut Registry, CodeAddress) -> Option<T>,
) -> Option<T> {
    (!interrupted_allocator() && can_allocate(256 << 10)).then_some(())?;
    // The loader's lock comes first: the program may run code of its own while it has that.
    let (address, listed) = (address as u64, module_at(address as u64)?);
    let (mut registry, mut catalogue) = (registry::lock(), CATALOGUE.lock().unpoisoned());
    let module = catalogue.binary(listed);
    work(
        &mut catalogue,
        &mut registry,
        CodeAddress { module, address },
    )
}

impl Catalogue {
    fn binary(&mut self, listed: Module) -> u32 {
        if let Some(index) = self.binaries.iter().position(|it| it.listed == listed) {
            return index as u32;
        }
        self.binaries.push(Binary::new(listed));
        self.keep_for_journal();
        self.binaries.len() as u32 - 1
    }

    pub(super) fn region(
        &mut self,
        registry: &mut Registry,
        at: CodeAddress,
        pattern: &'static str,
    ) -> Option<Region> {
        if let Some(known) = self.regions.get(&(at, pattern)) {
            return Some(Region::from_id(known.region));
        }
        self.regions.try_reserve(1).ok()?;
        let binary = &self.binaries[at.module as usize];
        let offset = at.address.wrapping_sub(binary.module.bias);
        let function = binary.symbols().function_at(offset);
        let name = function
            .as_ref()
            .map_or_else(|| binary.nameless(offset), |(_, it)| demangle::name(it));
        let code = function.map_or(offset..offset, |(code, _)| code);
        let region = CodeRegion {
            region: registry.add(&CodeRegion::name(pattern, &name, None, offset))?,
            at,
            is_entry: code.start == offset,
            length: if code.start == offset {
                (code.end - offset) as u32
            } else {
                0
            },
            pattern: pattern.to_owned(),
        };
        self.tell_region(&region);
        let id = Region::from_id(region.region);
        self.regions.insert((at, pattern), region);
        Some(id)
    }

    fn tell_region(&self, region: &CodeRegion) {
        self.tell(region.at, |ledger, at| {
            ledger.add_code_region(CodeRegion {
                at,
                ..region.clone()
            })
        });
    }

    /// Hands `add` the session's ledger, and the address with that ledger's number for its module.
    fn tell(&self, at: CodeAddress, add: impl FnOnce(&mut Ledger, CodeAddress) -> bool) {
        if let Some(recording) = self.active() {
            recording.book.ledger(|ledger| {
                let module = ledger.add_module(&self.binaries[at.module as usize].module);
                module.map(|module| add(ledger, CodeAddress { module, ..at }))
            });
        }
    }

    /// Nothing in the child of a fork, which must leave its parent's recording alone.
    fn active(&self) -> Option<Arc<Recording>> {
        self.recording
            .upgrade()
            .filter(|_| self.pid == std::process::id())
    }

    /// A process that is killed never saves, and so cannot leave this until then.
    fn keep_for_journal(&self) {
        let has_journal = |it: Arc<Recording>| matches!(it.storage(), Storage::Journal(_));
        if let Some(stem) = &self.stem
            && !self.binaries.is_empty()
            && self.active().is_some_and(has_journal)
        {
            binaries::keep(stem, &self.modules());
        }
    }

    fn modules(&self) -> Vec<Module> {
        self.binaries.iter().map(|it| it.module.clone()).collect()
    }
}
