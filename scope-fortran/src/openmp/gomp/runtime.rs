//! Finds the runtime that a call would have reached without us.
//!
//! Mostly there is one, which the program was started with. But Python loads its extensions later
//! and apart, and each may bring a copy of its own. A team that one copy starts is unknown to the
//! others, so a wrong choice would change the program's results.

use std::ffi::{CStr, c_int};
use std::mem::transmute_copy;
use std::ptr;
use std::sync::OnceLock;

use scope::internal::{unrecorded, warn};

use super::super::by_address::ByAddress;
use super::super::ompt;
use super::archive;
use super::entries::{Entry, NAMES};
use super::library::Library;

/// Only LLVM's runtime and Intel's have this function.
const LLVM_HALLMARK: &CStr = c"__kmpc_fork_call";

pub(super) struct Runtime {
    /// By [`Entry`], and 0 for those that it lacks.
    functions: [usize; NAMES.len()],
    /// If it is LLVM's, a function that does nothing but start it.
    start: Option<extern "C" fn() -> c_int>,
}

/// The runtime that every library is bound to, if there was one when we were loaded.
static SHARED: OnceLock<Runtime> = OnceLock::new();

impl Runtime {
    #[inline(always)]
    pub(super) fn shared() -> Option<&'static Self> {
        SHARED.get()
    }

    /// That of the code at `address`.
    #[inline(always)]
    pub(super) fn of(address: usize) -> &'static Self {
        static BY_CALLER: ByAddress = ByAddress::new();
        if let Some(shared) = Self::shared() {
            return shared;
        }
        let find = || unrecorded(|| Self::find(address)).map(|it| ptr::from_ref(it) as usize);
        match BY_CALLER.get(address, find) {
            // SAFETY: the table holds runtimes that are never freed.
            Some(runtime) => unsafe { &*(runtime as *const Self) },
            None => give_up(c"libgomp.so.1"),
        }
    }

    /// Whether it tells us all that it does through OMPT, so that the hooks must record nothing.
    /// That shows only once it has started: a program that was linked for libgomp hides our tool.
    #[inline(always)]
    pub(super) fn reports(&self) -> bool {
        self.start.is_some_and(|start| {
            if !ompt::is_in_use() {
                start();
            }
            ompt::is_in_use()
        })
    }

    /// # Safety
    /// `F` is the type of a pointer to that function.
    #[inline(always)]
    pub(super) unsafe fn function<F>(&self, entry: Entry) -> F {
        match &self.functions[entry as usize] {
            0 => give_up(NAMES[entry as usize]),
            // SAFETY: the caller vouches for the type.
            address => unsafe { transmute_copy(address) },
        }
    }

    #[cold]
    fn find(address: usize) -> Option<&'static Self> {
        if let Some(functions) = archive::functions() {
            return Some(Box::leak(Box::new(Self {
                functions,
                start: None,
            })));
        }
        let caller = Library::around(address);
        let library = (caller.and_then(Library::bound_runtime))
            .or_else(|| Library::global()?.runtime())
            .or_else(|| caller?.runtime())
            .or_else(Library::any_runtime)
            // With `--as-needed`, a linker drops the runtime if we define all that is used of it.
            .or_else(|| Library::load(c"libgomp.so.1"))?;
        let runtime = Self::with(library, |name| library.symbol(name));
        Some(Box::leak(Box::new(runtime)))
    }

    fn with(library: Library, function: impl Fn(&CStr) -> Option<usize>) -> Self {
        Self {
            functions: std::array::from_fn(|entry| function(NAMES[entry]).unwrap_or(0)),
            start: (library.symbol(LLVM_HALLMARK))
                .and_then(|_| library.symbol(c"omp_get_max_threads"))
                // SAFETY: that is the function's type.
                .map(|address| unsafe { transmute_copy(&address) }),
        }
    }
}

#[used]
#[unsafe(link_section = ".init_array")]
static ON_LOAD: extern "C" fn() = on_load;

#[inline(never)]
pub(super) fn keep_linked() {
    std::hint::black_box(&ON_LOAD);
}

extern "C" fn on_load() {
    // SAFETY: the location is this thread's.
    let errno = unsafe { *libc::__errno_location() };
    if let Some(functions) = archive::functions() {
        SHARED.get_or_init(|| Runtime {
            functions,
            start: None,
        });
    } else if let Some(library) = Library::global().and_then(Library::runtime) {
        // Another tool may stand between us and the runtime.
        let next = |name: &CStr| Library::AFTER_OURS.symbol(name);
        let function = |name: &CStr| next(name).or_else(|| library.symbol(name));
        SHARED.get_or_init(|| Runtime::with(library, function));
    }
    // SAFETY: as above.
    unsafe { *libc::__errno_location() = errno };
}

/// Ends the program as the loader would have, for a function that is nowhere to be found.
#[cold]
fn give_up(missing: &CStr) -> ! {
    warn(format_args!(
        "the program needs OpenMP's {missing:?}, which cannot be found"
    ));
    // SAFETY: it only ends the process.
    unsafe { libc::_exit(127) }
}
