//! Tells the OpenMP hooks of `scope-fortran` whether to record, and warns if they cannot.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use scope_core::record::thread;

use crate::error::warn;
use crate::settings::Config;

/// Whether the latest session has the setting.
static IS_ON: AtomicBool = AtomicBool::new(false);
/// Whether a runtime has started that asked for a tool, and was told no.
static WAS_DECLINED: AtomicBool = AtomicBool::new(false);

/// The epoch of the active session, if that records OpenMP.
#[inline(always)]
pub fn openmp_epoch() -> Option<u64> {
    let epoch = thread::epoch();
    (epoch != 0 && IS_ON.load(Relaxed)).then_some(epoch)
}

/// Answers a runtime that asks for a tool. It asks once, perhaps before any session.
pub fn is_openmp_tool_wanted() -> bool {
    let is_wanted = openmp_epoch().is_some() || thread::unrecorded(Config::asks_for_openmp);
    WAS_DECLINED.fetch_or(!is_wanted, Relaxed);
    is_wanted
}

pub(super) fn switch(is_on: bool) {
    IS_ON.store(is_on, Relaxed);
}

/// Runs with no lock of ours held, since it takes the loader's.
pub(super) fn session_started() {
    static HAS_WARNED: AtomicBool = AtomicBool::new(false);
    if IS_ON.load(Relaxed)
        && let Some(why) = thread::unrecorded(obstacle)
        && !HAS_WARNED.swap(true, Relaxed)
    {
        warn(format_args!("OpenMP is not recorded: {why}"));
    }
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
fn obstacle() -> Option<&'static str> {
    if WAS_DECLINED.load(Relaxed) {
        return Some("its runtime started before this session; set SCOPE_OPENMP=1 instead");
    }
    // The start of the file whose definition the loader finds first.
    let home = |name: &std::ffi::CStr| {
        // SAFETY: the name is a C string, and all zeros are a valid `Dl_info`.
        unsafe {
            let mut info = std::mem::zeroed::<libc::Dl_info>();
            let address = libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr());
            // The program may be about to ask for an error of its own.
            libc::dlerror();
            (libc::dladdr(address, &raw mut info) != 0).then_some(info.dli_fbase)
        }
    };
    let runtime = home(c"omp_get_thread_num")?;
    // LLVM's runtime does its own reporting, whoever is called first.
    let is_bypassed = [c"GOMP_parallel", c"__kmpc_fork_call"].map(|it| home(it) == Some(runtime));
    (is_bypassed == [true, false]).then_some(
        "the program calls libgomp directly; link scope's library before libgomp, or in Rust add \
         `use scope_fortran as _;`",
    )
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn obstacle() -> Option<&'static str> {
    Some("that needs Linux with glibc")
}
