//! Asks the dynamic loader about libraries, and about the OpenMP runtimes that they use.

use std::ffi::{CStr, c_int, c_void};
use std::mem::MaybeUninit;
use std::{iter, ptr};

use super::bound::LinkMap;

/// Every runtime has this function, and we do not.
const HALLMARK: &CStr = c"omp_get_thread_num";

/// A handle of the loader's. It is never closed, because we keep addresses in the library.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Library(*mut c_void);

impl Library {
    /// All that the loader would search after the file that holds this code.
    pub(super) const AFTER_OURS: Self = Self(libc::RTLD_NEXT);

    /// The program, and all that every library can see.
    pub(super) fn global() -> Option<Self> {
        Self::open(None, 0)
    }

    pub(super) fn load(name: &CStr) -> Option<Self> {
        Self::open(Some(name), 0)
    }

    fn open(name: Option<&CStr>, flags: c_int) -> Option<Self> {
        let name = name.map_or(ptr::null(), CStr::as_ptr);
        // SAFETY: the name is null or a C string.
        without_error(unsafe { libc::dlopen(name, libc::RTLD_LAZY | flags) }).map(Self)
    }

    pub(super) fn around(address: usize) -> Option<Self> {
        const LINK_MAP: c_int = 2;
        let (mut info, mut map) = (MaybeUninit::uninit(), ptr::null_mut());
        // SAFETY: both results have room.
        let is_found =
            unsafe { libc::dladdr1(address as _, info.as_mut_ptr(), &raw mut map, LINK_MAP) != 0 };
        is_found.then(|| Self::of(map.cast()))?
    }

    fn of(map: *const LinkMap) -> Option<Self> {
        // SAFETY: the map is that of a loaded library, whose name is a C string.
        let name = unsafe { CStr::from_ptr((*map).name) };
        Self::open(Some(name).filter(|it| !it.is_empty()), libc::RTLD_NOLOAD)
    }

    fn map(&self) -> &LinkMap {
        // SAFETY: in glibc, a handle is a link map, and this one is open.
        unsafe { &*self.0.cast() }
    }

    /// Searches it and the libraries that it needs.
    pub(super) fn symbol(self, name: &CStr) -> Option<usize> {
        // SAFETY: the handle is open, and the name is a C string.
        without_error(unsafe { libc::dlsym(self.0, name.as_ptr()) }).map(|it| it as usize)
    }

    /// The runtime that it is, or needs.
    pub(super) fn runtime(self) -> Option<Self> {
        Self::around(self.symbol(HALLMARK)?)
    }

    /// The runtime that it is, or that some of its calls already lead to.
    pub(super) fn bound_runtime(self) -> Option<Self> {
        // SAFETY: the handle is open.
        let targets = unsafe { self.map().openmp_targets() };
        let mut libraries = iter::once(self).chain(targets.filter_map(Self::around));
        libraries.find(|&library| library.runtime() == Some(library))
    }

    /// For a library that leaves it to whoever loads it to bring a runtime.
    pub(super) fn any_runtime() -> Option<Self> {
        let program = Self::global()?;
        // SAFETY: the loader's list ends in a null pointer.
        let mut maps = iter::successors(Some(program.map()), |map| unsafe { map.next.as_ref() });
        maps.find_map(|map| Self::of(map)?.runtime())
    }
}

/// Leaves no error of ours for the program's next `dlerror`.
fn without_error(result: *mut c_void) -> Option<*mut c_void> {
    if result.is_null() {
        // SAFETY: it only takes this thread's last error.
        unsafe { libc::dlerror() };
    }
    Some(result).filter(|it| !it.is_null())
}
