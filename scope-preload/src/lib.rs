//! `libscope_preload.so`, which `scope run` puts into `LD_PRELOAD`.
//!
//! It is a recorder that `SCOPE_START` starts. It has the C interface too, so the regions of a
//! library that the program opens later, such as a Python extension, are in the same session.
//!
//! Only inside a process is it certain what that process has loaded: `scope run` itself may have
//! seen no more than a script. So this is where the MPI wrappers that fit are chosen.
#![cfg(all(target_os = "linux", target_env = "gnu"))]
#![allow(unsafe_code)]

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod hooks;
mod loader;
mod mpi;

use std::env;
use std::ffi::c_int;

use scope::internal::{other_recorders, warn};
use scope_fortran as _;
use scope_trace::supervisor::Supervisor;

use loader::Arguments;

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
scope_fortran::export_openmp!();

/// The number puts it after the standard library's constructor, and before the recorder's.
#[used]
#[unsafe(link_section = ".init_array.00200")]
static ON_LOAD: extern "C" fn(c_int, Arguments) = on_load;

extern "C" fn on_load(_: c_int, arguments: Arguments) {
    let Some(supervisor) = Supervisor::of_this_process() else {
        return;
    };
    let others = other_recorders();
    if others.iter().any(|library| !library.is_empty()) {
        // Our C interface would take the calls that are meant for that library's.
        loader::restart_with(None, arguments);
    } else if others.is_empty()
        && loader::can_restart()
        && let Some(libraries) = mpi::libraries_to_preload(&supervisor.wrappers)
    {
        if supervisor.rank.is_none() {
            spare_other_hosts();
        }
        loader::restart_with(Some(&libraries), arguments);
    }
}

/// Open MPI's launcher keeps our variables from the ranks on other hosts. Those then have no
/// wrappers, and the ranks here would wait for their messages for ever.
fn spare_other_hosts() {
    let world = |name| env::var(format!("OMPI_COMM_WORLD_{name}")).ok();
    if world("LOCAL_SIZE") == world("SIZE") {
        return;
    }
    // SAFETY: no code of the program has run, and the recorder has started no thread.
    unsafe { env::set_var("SCOPE_MPI_SYNC", "0") };
    if world("RANK").is_some_and(|rank| rank == "0") {
        warn("to profile the ranks on every host, type `mpirun ... scope run -- PROGRAM`");
    }
}
