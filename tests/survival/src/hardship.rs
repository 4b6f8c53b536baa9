//! What the program does to itself, that the profiler has to bear.
#![allow(unsafe_code)]

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

pub fn cause(verb: &str, argument: &str) {
    let number = || argument.parse::<u64>().unwrap_or(libc::RLIM_INFINITY);
    match verb {
        "kill" => raise(libc::SIGKILL),
        "raise" => raise(number() as i32),
        "abort" => std::process::abort(),
        // SAFETY: none. This is the crash that the test asks for.
        "segfault" => unsafe { std::ptr::without_provenance_mut::<u8>(8).write_volatile(1) },
        // SAFETY: the call takes no pointers.
        "default" => _ = unsafe { libc::signal(number() as i32, libc::SIG_DFL) },
        // SAFETY: as above.
        "ignore" => _ = unsafe { libc::signal(number() as i32, libc::SIG_IGN) },
        "child-outlives" => {
            let script = format!("kill -{argument} $$");
            assert!(
                Command::new("sh")
                    .args(["-c", &script])
                    .status()
                    .unwrap()
                    .success()
            );
        }
        "handle" => handle(number() as i32, note_signal),
        "handle-by-exiting" => handle(number() as i32, exit_at_once),
        "file-size-limit" => limit(libc::RLIMIT_FSIZE as _, number()),
        "address-space-left" => limit(
            libc::RLIMIT_AS as _,
            number().saturating_add(mapped_bytes()),
        ),
        "fill-disk" => assert!(fs::write("traces/filler", vec![1; 64 << 20]).is_err()),
        "free-disk" => fs::remove_file("traces/filler").unwrap(),
        "read-only" => permit(0o555, 65534),
        "writable" => permit(0o755, 0),
        _ => panic!("unknown word {verb}"),
    }
}

fn raise(signal: i32) {
    // SAFETY: the call takes no pointers.
    unsafe { libc::raise(signal) };
}

extern "C" fn note_signal(_: i32) {
    // SAFETY: the text has that many bytes.
    unsafe { libc::write(1, c"handled\n".as_ptr().cast(), 8) };
}

extern "C" fn exit_at_once(_: i32) {
    // SAFETY: the call takes no pointers.
    unsafe { libc::_exit(42) };
}

fn handle(signal: i32, handler: extern "C" fn(i32)) {
    // SAFETY: `handler` has the type of a handler.
    unsafe { libc::signal(signal, handler as libc::sighandler_t) };
}

fn limit(resource: i32, value: u64) {
    let limit = libc::rlimit {
        rlim_cur: value,
        rlim_max: libc::RLIM_INFINITY,
    };
    // SAFETY: `limit` is valid to read.
    let status = unsafe { libc::setrlimit(resource as _, &raw const limit) };
    assert_eq!(status, 0);
}

fn mapped_bytes() -> u64 {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let size = status
        .lines()
        .find_map(|line| line.strip_prefix("VmSize:"))
        .unwrap();
    1024 * size.trim().trim_end_matches(" kB").parse::<u64>().unwrap()
}

/// How many mappings and descriptors of a journal this process has.
pub fn journal_files_held() -> usize {
    let maps = fs::read_to_string("/proc/self/maps").unwrap();
    let descriptors = fs::read_dir("/proc/self/fd").unwrap();
    let open = descriptors.filter_map(|entry| fs::read_link(entry.unwrap().path()).ok());
    let open = open.filter(|path| path.to_string_lossy().contains(".journal/"));
    maps.matches(".journal/").count() + open.count()
}

/// Permissions do not bind root, who therefore becomes `user` meanwhile.
fn permit(mode: u32, user: libc::uid_t) {
    // SAFETY: the call takes no pointers. It fails, harmlessly, for anyone but root.
    let switch = |user| unsafe { libc::seteuid(user) };
    switch(0);
    fs::set_permissions("traces", Permissions::from_mode(mode)).unwrap();
    switch(user);
}

/// Forks one child after another. Returns true in each child, and false once all have succeeded.
pub fn fork_children(count: u64) -> bool {
    (0..count).any(|_| {
        // SAFETY: `status` is a valid place. The alarm ends a child that has deadlocked.
        unsafe {
            let child = libc::fork();
            if child == 0 {
                libc::alarm(60);
                return true;
            }
            let mut status = -1;
            libc::waitpid(child, &raw mut status, 0);
            assert_eq!(status, 0, "the child failed");
            false
        }
    })
}
