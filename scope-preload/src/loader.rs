//! Asks the dynamic loader what the process holds, and starts it again with something else.

use std::ffi::{CStr, CString, OsStr, OsString, c_char, c_void};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::{env, fs, mem};

/// The program's `argv`, which glibc hands to every constructor.
pub(crate) type Arguments = *const *const c_char;

const OWN_NAME: &[u8] = b"libscope_preload.so";
const PRELOAD: &str = "LD_PRELOAD";
const START: &str = "SCOPE_START";
const TRIAL: &str = "SCOPE_RUN_TRIAL";

/// The function `name` of a library that is loaded already, and the file that it is in.
pub(crate) fn find(soname: &str, name: &CStr) -> Option<(*mut c_void, String)> {
    let library = open(soname, libc::RTLD_NOLOAD).ok()?;
    // SAFETY: the handle is open, and where `dladdr` succeeds it gives a C string.
    unsafe {
        let function = libc::dlsym(library, name.as_ptr());
        let mut place = mem::zeroed();
        (libc::dladdr(function, &mut place) != 0).then(|| {
            let file = CStr::from_ptr(place.dli_fname).to_string_lossy();
            (function, file.into_owned())
        })
    }
}

/// A preloaded library that lacks one of its own would keep the program from starting.
pub(crate) fn try_loading(library: &str) -> Result<(), String> {
    let start = env::var_os(START).unwrap_or_default();
    // Its constructors must neither start a session, nor warn that it comes after MPI's library.
    // SAFETY: no code of the program has run, so no thread reads the environment.
    unsafe {
        env::set_var(START, "0");
        env::set_var(TRIAL, "1");
        let opened = open(library, libc::RTLD_LOCAL);
        env::remove_var(TRIAL);
        env::set_var(START, start);
        opened.map(drop)
    }
}

fn open(library: &str, flags: i32) -> Result<*mut c_void, String> {
    let name = CString::new(library).map_err(|error| error.to_string())?;
    // SAFETY: the name is a C string, and so is the error if there is one.
    unsafe {
        let handle = libc::dlopen(name.as_ptr(), libc::RTLD_LAZY | flags);
        if !handle.is_null() {
            return Ok(handle);
        }
        let error = libc::dlerror();
        let error = (!error.is_null()).then(|| CStr::from_ptr(error).to_string_lossy());
        Err(error.unwrap_or_default().into_owned())
    }
}

/// Starts the program afresh, with `library` preloaded in place of this one. Returns if it cannot.
pub(crate) fn restart_with(library: Option<&str>, arguments: Arguments) {
    let before = env::var_os(PRELOAD).unwrap_or_default();
    let entries = before.as_bytes().split(|byte| b": ".contains(byte));
    let (ours, mut kept): (Vec<_>, Vec<_>) = entries.partition(|it| it.ends_with(OWN_NAME));
    let Some(program) = program().filter(|_| !ours.is_empty()) else {
        return;
    };
    kept.extend(library.map(str::as_bytes));
    // SAFETY: no code of the program has run, so no thread reads the environment. `arguments` is
    // the list that the process was started with.
    unsafe {
        env::set_var(PRELOAD, OsString::from_vec(kept.join(&b':')));
        libc::execv(program.as_ptr(), arguments);
        env::set_var(PRELOAD, before);
    }
}

pub(crate) fn can_restart() -> bool {
    program().is_some()
}

/// The path to start again.
fn program() -> Option<CString> {
    // SAFETY: the kernel gives every process a C string as `AT_EXECFN`.
    let (loader, given) = unsafe {
        let given = CStr::from_ptr(libc::getauxval(libc::AT_EXECFN) as *const c_char);
        (libc::getauxval(libc::AT_BASE), given)
    };
    // It is 0 when the loader itself was run, and the arguments then do not fit the executable.
    let real = env::current_exe().ok().filter(|_| loader != 0)?;
    // The given path keeps the name of the process, but may be that of a script.
    match fs::canonicalize(OsStr::from_bytes(given.to_bytes())) {
        Ok(file) if file == real => Some(given.to_owned()),
        _ => CString::new(real.into_os_string().into_vec()).ok(),
    }
}
