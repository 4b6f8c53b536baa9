//! What to do at each address that a hook is called for.
//!
//! The table is indexed by the address's own bits, so a look costs one load. Any thread reads it
//! without a lock. Changes take turns under the registry's lock, which a fork leaves free.

use std::ffi::{c_int, c_void};
use std::sync::Mutex;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use scope::Region;
use scope::internal::{self, code, raw};
use scope_trace::os::interrupted_allocator;
use scope_trace::sync::Unpoisoned;

/// Twice the most that are ever used. A page of them takes memory only once it is written.
pub(super) const SLOTS: usize = 1 << 17;
const MAX_SITES: usize = u16::MAX as usize;
/// Functions mostly begin at a multiple of 16.
pub(super) const IGNORED_BITS: u32 = 4;

/// Keeps what the first procedure of each binary costs out of its caller's own time.
const READING: &str = "[scope reads symbols]";

pub(super) static TABLE: [Site; SLOTS] = [const { Site::free() }; SLOTS];

#[repr(C, align(32))]
pub(super) struct Site {
    /// 0 while the slot is free. It never changes after that.
    pub(super) address: AtomicUsize,
    /// The session in which its calls are not recorded, being excluded or throttled.
    pub(super) quiet_in: AtomicU64,
    /// Unless that says otherwise, the session in which they are.
    pub(super) timed_in: AtomicU64,
    /// A [`Procedure`], if it is timed.
    pub(super) procedure: AtomicU64,
}

/// What a site's calls are recorded as: a region in the low half, then 16 bits that index each
/// thread's tallies, then 16 that say how much the function pushes before it calls the hook.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub(super) struct Procedure(pub(super) u64);

impl Procedure {
    #[inline(always)]
    pub(super) fn region(self) -> u32 {
        self.0 as u32
    }

    #[inline(always)]
    pub(super) fn index(self) -> usize {
        usize::from((self.0 >> 32) as u16)
    }
}

static IS_FULL: AtomicBool = AtomicBool::new(false);
static KNOWN: Mutex<Known> = Mutex::new(Known {
    sites: Vec::new(),
    procedures: FxHashMap::with_hasher(FxBuildHasher),
    libraries: FxHashSet::with_hasher(FxBuildHasher),
});

struct Known {
    /// The slots that are in use.
    sites: Vec<&'static Site>,
    /// By region. The copies that a compiler made of a procedure can share one.
    procedures: FxHashMap<u32, Status>,
    /// The libraries that will tell us when they are closed.
    libraries: FxHashSet<usize>,
}

struct Status {
    index: u16,
    may_throttle: bool,
    throttled_in: u64,
}

impl Site {
    const fn free() -> Self {
        Self {
            address: AtomicUsize::new(0),
            quiet_in: AtomicU64::new(0),
            timed_in: AtomicU64::new(0),
            procedure: AtomicU64::new(0),
        }
    }

    /// The slot of `address`, or else the free one that it would take.
    #[inline(always)]
    fn of(address: usize) -> (&'static Self, bool) {
        let mut index = address >> IGNORED_BITS;
        loop {
            let site = &TABLE[index % SLOTS];
            match site.address.load(Acquire) {
                found if found == address => return (site, true),
                0 => return (site, false),
                _ => index += 1,
            }
        }
    }
}

/// What is known of `address` in the session of `epoch`.
pub(super) enum Verdict {
    Timed(Procedure),
    Quiet,
    Unknown,
}

#[inline(always)]
pub(super) fn verdict(address: usize, epoch: u64) -> Verdict {
    match Site::of(address) {
        (site, true) if site.quiet_in.load(Relaxed) == epoch => Verdict::Quiet,
        (site, true) if site.timed_in.load(Acquire) == epoch => {
            Verdict::Timed(Procedure(site.procedure.load(Relaxed)))
        }
        _ => Verdict::Unknown,
    }
}

/// Decides on an address that this session has not met. Returns its procedure, if it is timed.
#[cold]
pub(super) fn learn(address: usize, pushed: u16, epoch: u64) -> Option<Procedure> {
    learn_from(address, pushed, epoch, || code::procedure_at(address))
}

/// The same with another way to `decide`. What that cannot name stays quiet, such as code that was
/// compiled at run time.
#[cold]
pub(super) fn learn_from(
    address: usize,
    pushed: u16,
    epoch: u64,
    decide: impl FnOnce() -> Option<code::Hooked>,
) -> Option<Procedure> {
    let has_room = Site::of(address).1 || !IS_FULL.load(Relaxed);
    let hooked = (has_room && !internal::is_inside()).then(|| deciding(address, epoch, decide));
    let hooked = hooked.flatten();
    let library = hooked.and_then(|hooked| with_known(|it| it.add(address, pushed, epoch, hooked)));
    if let Some(Some(library)) = library {
        unsafe extern "C" {
            fn __cxa_atexit(run: extern "C" fn(*mut c_void), with: usize, library: usize) -> c_int;
        }
        // SAFETY: the C library only compares `library`, and hands the other number back.
        internal::unrecorded(|| unsafe { __cxa_atexit(library_closes, library, library) });
    }
    match verdict(address, epoch) {
        Verdict::Timed(procedure) => return Some(procedure),
        Verdict::Quiet => {}
        Verdict::Unknown => internal::count_dropped(),
    }
    None
}

/// Runs `decide` if there is memory for that, as a call of its own if it has a file to read.
fn deciding<T>(address: usize, epoch: u64, decide: impl FnOnce() -> T) -> Option<T> {
    let reading = internal::unrecorded(|| {
        (!interrupted_allocator() && internal::can_allocate(512 << 10)).then(|| {
            // Before a thread's first call, the time is nobody's.
            let is_slow = raw::has_recorded(epoch) && code::is_in_unread_file(address);
            is_slow.then(|| internal::region_unrecorded(READING))?
        })
    })?;
    let reading = reading.filter(|&region| internal::enter(epoch, region));
    let decision = decide();
    reading.inspect(|&region| internal::exit(epoch, region));
    Some(decision)
}

/// Another library may come to lie at its addresses, so every site is decided on anew.
extern "C" fn library_closes(library: *mut c_void) {
    with_known(|known| {
        known.libraries.remove(&library.addr());
        for site in &known.sites {
            site.timed_in.store(0, Relaxed);
            site.quiet_in.store(0, Relaxed);
        }
    });
}

/// Stops recording `procedure` on all threads, unless the settings forbid that.
pub(super) fn throttle(procedure: Procedure, epoch: u64) {
    let region = procedure.region();
    let is_news = with_known(|known| {
        let status = known.procedures.get_mut(&region);
        let status = status.filter(|it| it.may_throttle && it.throttled_in != epoch);
        status.map(|it| it.throttled_in = epoch).is_some()
    });
    // The mark comes first, so that no snapshot lacks calls without saying so.
    if is_news == Some(true) && internal::unrecorded(|| code::throttle(Region::from_id(region))) {
        with_known(|known| {
            let is_its = |site: &&&Site| Procedure(site.procedure.load(Relaxed)).region() == region;
            let sites = known.sites.iter().filter(is_its);
            sites.for_each(|site| site.quiet_in.store(epoch, Relaxed));
        });
    }
}

fn with_known<T>(work: impl FnOnce(&mut Known) -> T) -> Option<T> {
    internal::with_registry(|_| work(&mut KNOWN.lock().unpoisoned()))
}

impl Known {
    /// Fills in the site of `address`. Returns its library, if that is new.
    fn add(
        &mut self,
        address: usize,
        pushed: u16,
        epoch: u64,
        hooked: Option<code::Hooked>,
    ) -> Option<usize> {
        let (site, is_known) = Site::of(address);
        if !is_known && self.sites.len().max(self.procedures.len()) >= MAX_SITES {
            if !IS_FULL.swap(true, Relaxed) {
                internal::warn(format_args!(
                    "more than {MAX_SITES} instrumented procedures have run; the calls of any \
                     further one are dropped"
                ));
            }
            return None;
        }
        let mut verdict = &site.quiet_in;
        if let Some(code::Hooked {
            region: Some(region),
            may_throttle,
            ..
        }) = hooked
        {
            let index = u16::try_from(self.procedures.len()).unwrap_or(u16::MAX);
            let status = self.procedures.entry(region.id()).or_insert(Status {
                index,
                may_throttle,
                throttled_in: 0,
            });
            status.may_throttle = may_throttle;
            let high = u64::from(pushed) << 16 | u64::from(status.index);
            site.procedure
                .store(high << 32 | u64::from(region.id()), Relaxed);
            if status.throttled_in != epoch {
                verdict = &site.timed_in;
            }
        }
        verdict.store(epoch, Release);
        if !is_known {
            site.address.store(address, Release);
            self.sites.push(site);
        }
        hooked?.library.filter(|&it| self.libraries.insert(it))
    }
}
