//! Chooses the wrappers that fit the MPI which this process has loaded.

use std::ffi::{c_int, c_void};
use std::mem;

use scope::internal::warn;
use scope_trace::supervisor::Wrappers;

use crate::loader;

/// Twice the largest `MPI_MAX_LIBRARY_VERSION_STRING` of any MPI.
const LONGEST_DESCRIPTION: usize = 16384;

/// An MPI in this process.
struct Loaded {
    file: String,
    /// The first line of what it says of itself.
    description: String,
}

impl Loaded {
    fn named(soname: &str) -> Option<Self> {
        type Describe = unsafe extern "C" fn(*mut u8, *mut c_int) -> c_int;
        let (function, file) = loader::find(soname, c"PMPI_Get_library_version")?;
        let (mut text, mut length) = (vec![0; LONGEST_DESCRIPTION], 0);
        // SAFETY: the standard gives it this type and allows it before `MPI_Init`. The text fits.
        unsafe {
            mem::transmute::<*mut c_void, Describe>(function)(text.as_mut_ptr(), &mut length)
        };
        let line = text.split(|byte| b"\n\0".contains(byte)).next()?;
        let description = String::from_utf8_lossy(line).into_owned();
        Some(Self { file, description })
    }
}

/// What to add to `LD_PRELOAD`, if any of `builds` is for this process's MPI.
pub(crate) fn libraries_to_preload(builds: &[Wrappers]) -> Option<String> {
    let mut fitting = Vec::from_iter(builds.iter().filter_map(|build| {
        let mpi = Loaded::named(&build.mpi).filter(|it| it.description.contains(&build.product))?;
        Some((mpi.description.contains(&build.version), build, mpi))
    }));
    fitting.sort_by_key(|(is_same_version, ..)| !is_same_version);
    let (is_same_version, build, mpi) = fitting.into_iter().find(|(_, build, _)| {
        loader::try_loading(&build.library)
            .map_err(|why| warn(format_args!("MPI calls are not recorded: {why}")))
            .is_ok()
    })?;
    // A Fortran program may not name MPI's C library, and would then get the one that the wrappers
    // were linked with.
    let is_its_own = is_same_version && !build.product.is_empty();
    Some(match is_its_own || mpi.file.contains([' ', ':', '$']) {
        true => build.library.clone(),
        false => format!("{}:{}", build.library, mpi.file),
    })
}
