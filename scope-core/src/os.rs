//! Facts about this process and thread, each with an answer for any other system.
#![allow(unsafe_code)]

#[cfg(unix)]
use std::ffi::CStr;

/// The name of this machine, or nothing.
pub fn host_name() -> Option<String> {
    #[cfg(unix)]
    {
        let mut name = [0u8; 256];
        // SAFETY: the call writes at most the given length into `name`.
        unsafe { libc::gethostname(name.as_mut_ptr().cast(), name.len() - 1) };
        Some(
            CStr::from_bytes_until_nul(&name)
                .ok()?
                .to_string_lossy()
                .into_owned(),
        )
    }
    #[cfg(not(unix))]
    std::env::var("COMPUTERNAME").ok()
}

/// The id that Python calls `native_id`, or 0.
pub(crate) fn thread_id() -> u64 {
    #[cfg(target_os = "linux")]
    // SAFETY: the call takes no arguments and cannot fail.
    return unsafe { libc::syscall(libc::SYS_gettid) } as u64;
    #[cfg(target_vendor = "apple")]
    {
        let mut id = 0;
        // SAFETY: thread 0 is the caller, and `id` is a valid place to write to.
        unsafe { libc::pthread_threadid_np(0, &raw mut id) };
        id
    }
    #[cfg(windows)]
    {
        #[link(name = "kernel32")]
        unsafe extern "system" {
            safe fn GetCurrentThreadId() -> u32;
        }
        GetCurrentThreadId().into()
    }
    #[cfg(not(any(target_os = "linux", target_vendor = "apple", windows)))]
    0
}

pub(crate) fn is_main_thread() -> bool {
    #[cfg(target_os = "linux")]
    return thread_id() == u64::from(std::process::id());
    #[cfg(not(target_os = "linux"))]
    {
        thread_name().is_some_and(|name| name == "main")
    }
}

/// The name that the program gave this thread.
pub(crate) fn thread_name() -> Option<String> {
    // Linux keeps 15 bytes of a name, and a thread without one inherits its creator's. Asking
    // the standard library gets it whole, but only works once the thread is set up: earlier, in a
    // profiled allocator, it aborts. A name of its own shows that the thread has got that far.
    #[cfg(target_os = "linux")]
    {
        let mut short = [0u8; 16];
        // SAFETY: the call writes at most 16 bytes, the last of them a NUL.
        unsafe { libc::prctl(libc::PR_GET_NAME, short.as_mut_ptr()) };
        let short = CStr::from_bytes_until_nul(&short).ok()?.to_bytes();
        let process = std::fs::read("/proc/self/comm").unwrap_or_default();
        if process.strip_suffix(b"\n") == Some(short) {
            return None;
        }
    }
    std::thread::current().name().map(str::to_owned)
}

/// Runs `handler` when the process exits.
pub fn at_exit(handler: extern "C" fn()) {
    unsafe extern "C" {
        fn atexit(handler: extern "C" fn()) -> std::ffi::c_int;
    }
    // SAFETY: `handler` is a function of the right type.
    unsafe { atexit(handler) };
}

/// Runs `handler` when the calling thread, which is ending, has dropped its thread-locals.
/// Where the system cannot, it does not run.
pub(crate) fn after_thread_locals(handler: fn()) {
    #[cfg(unix)]
    {
        use std::ffi::c_void;
        use std::sync::OnceLock;

        unsafe extern "C" fn run(handler: *mut c_void) {
            // SAFETY: the key only ever holds a `fn()`.
            unsafe { std::mem::transmute::<*mut c_void, fn()>(handler)() }
        }
        static KEY: OnceLock<Option<libc::pthread_key_t>> = OnceLock::new();
        let key = KEY.get_or_init(|| {
            let mut key = 0;
            // SAFETY: `key` is a valid place to write to.
            (unsafe { libc::pthread_key_create(&raw mut key, Some(run)) } == 0).then_some(key)
        });
        if let Some(key) = *key {
            // SAFETY: the key exists, and is never deleted.
            unsafe { libc::pthread_setspecific(key, handler as *const c_void) };
        }
    }
    #[cfg(not(unix))]
    let _ = handler;
}
