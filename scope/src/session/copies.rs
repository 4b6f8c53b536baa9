//! Warns when a process holds two copies of the recorder, as when a plugin links its own.
//!
//! The calls that go through the second copy are in no session. It cannot join the first: two
//! builds share neither the layout of a log nor the numbers of their regions.
//!
//! Each copy has an ELF note that points to its state. A copy looks at the others when it starts
//! its first session, and when it is loaded, so it does not matter which of the two comes first.
//! The MPI wrappers look for the note too (`scope-mpi/build/c/process.c`).
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_int, c_void};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::{env, ptr, slice};

use scope_core::record::thread;

use crate::error::warn;

const IDLE: u32 = 0;
const HAS_STARTED: u32 = 1;
const HAS_WARNED: u32 = 2;
static STATE: AtomicU32 = AtomicU32::new(IDLE);

/// How the note begins: the lengths of its name and its contents, its type, and the name. The
/// contents are the distance from themselves to `STATE`.
const HEAD: &[u8; 24] = b"\x0b\0\0\0\x04\0\0\0\x01\0\0\0scope-copy\0\0";
std::arch::global_asm!(
    ".pushsection .note.scope-copy, \"a\", %note",
    ".balign 4",
    ".long 11, 4, 1",
    ".ascii \"scope-copy\\0\\0\"",
    ".long {state} - .",
    ".popsection",
    ".hidden {state}",
    state = sym STATE,
);

pub fn on_load() {
    let mut has_session = false;
    each_copy(&mut |_, state| has_session |= state.load(Relaxed) == HAS_STARTED);
    if has_session {
        thread::unrecorded(warn_of_idle_copy);
    }
}

/// The files of the other copies. The program's own has no name.
pub fn other_recorders() -> Vec<CString> {
    let mut files = Vec::new();
    each_copy(&mut |file, state| files.extend((!ptr::eq(state, &STATE)).then(|| file.to_owned())));
    files
}

/// Whether it falls to this copy to start the session that `SCOPE_START` asks for. That is the
/// first that the program has linked, else the first that was preloaded.
pub fn is_the_one_to_start() -> bool {
    let (mut copies, mut has_session) = (Vec::new(), false);
    each_copy(&mut |file, state| {
        has_session |= state.load(Relaxed) != IDLE;
        copies.push((is_preloaded(file), ptr::eq(state, &STATE)));
    });
    let first = copies.iter().min_by_key(|(is_preloaded, _)| is_preloaded);
    !has_session && first.is_none_or(|&(_, is_this)| is_this)
}

/// Runs with no lock of ours held, since it takes the loader's.
pub fn session_started() {
    if STATE
        .compare_exchange(IDLE, HAS_STARTED, Relaxed, Relaxed)
        .is_ok()
    {
        thread::unrecorded(warn_of_idle_copy);
    }
}

fn warn_of_idle_copy() {
    let (mut recording, mut idle) = (None, Vec::new());
    each_copy(&mut |file, state| match state.load(Relaxed) {
        IDLE => idle.push(file.to_owned()),
        HAS_STARTED => recording = Some(file.to_owned()),
        _ => {}
    });
    let Some(recording) = recording else { return };
    let is_lost = |file: &&CString| !is_preloaded(file) && !is_bypassed(file, &recording);
    let Some(second) = idle.iter().find(is_lost) else {
        return;
    };
    each_copy(&mut |_, state| {
        _ = state.compare_exchange(HAS_STARTED, HAS_WARNED, Relaxed, Relaxed)
    });
    let name = |file: &CStr| match file.is_empty() {
        true => "the program".into(),
        false => file.to_string_lossy().into_owned(),
    };
    warn(format_args!(
        "{} has a second copy of the recorder, so its regions are not in the session that {} \
         started; link both to libscope_fortran.so, or start a session in each",
        name(second),
        name(&recording),
    ));
}

/// A preloaded library has no regions of its own, and says itself when it steps aside.
fn is_preloaded(file: &CStr) -> bool {
    let (file, preloads) = (
        file.to_string_lossy(),
        env::var("LD_PRELOAD").unwrap_or_default(),
    );
    let name = file.rsplit('/').next().unwrap_or_default();
    let mut names = preloads.split([':', ' ']).map(|it| it.rsplit('/').next());
    !name.is_empty() && names.any(|preloaded| preloaded == Some(name))
}

/// Whether `file` exports the C interface, and the loader sends its callers to `recording`.
fn is_bypassed(file: &CStr, recording: &CStr) -> bool {
    let entry = |file: &CStr| {
        let name = if file.is_empty() {
            ptr::null()
        } else {
            file.as_ptr()
        };
        // SAFETY: the names are C strings, nothing is loaded, and the handle is closed once.
        unsafe {
            let handle = libc::dlopen(name, libc::RTLD_LAZY | libc::RTLD_NOLOAD);
            (!handle.is_null()).then_some(())?;
            let entry = libc::dlsym(handle, c"scope_try_begin".as_ptr());
            libc::dlclose(handle);
            // The program may be about to ask for an error of its own.
            libc::dlerror();
            (!entry.is_null()).then_some(entry)
        }
    };
    // The program's handle searches everything that is global.
    !file.is_empty()
        && entry(file).is_some()
        && entry(c"").is_some_and(|used| Some(used) == entry(recording))
}

type Visit<'a> = &'a mut dyn FnMut(&CStr, &AtomicU32);

/// Shows `visit` the file and the state of each copy, while none can be unloaded. The program's
/// own file has no name.
fn each_copy(mut visit: Visit) {
    unsafe extern "C" fn object(
        info: *mut libc::dl_phdr_info,
        _: usize,
        visit: *mut c_void,
    ) -> c_int {
        // SAFETY: the loader describes an object that stays mapped during this call, with its
        // notes in readable memory. Only a copy has this note, which points to its `STATE`.
        unsafe {
            let (info, visit) = (&*info, &mut *visit.cast::<Visit>());
            let segments = slice::from_raw_parts(info.dlpi_phdr, info.dlpi_phnum.into());
            for segment in segments.iter().filter(|it| it.p_type == libc::PT_NOTE) {
                let start = info.dlpi_addr.wrapping_add(segment.p_vaddr) as *const u8;
                let notes = slice::from_raw_parts(start, segment.p_memsz as usize);
                let mut places = notes.windows(HEAD.len() + 4).step_by(4);
                if let Some(note) = places.find(|note| note.starts_with(HEAD)) {
                    let distance = note[HEAD.len()..].as_ptr().cast::<i32>();
                    let state = distance
                        .addr()
                        .wrapping_add_signed(distance.read_unaligned() as isize);
                    visit(
                        CStr::from_ptr(info.dlpi_name),
                        &*(state as *const AtomicU32),
                    );
                }
            }
        }
        0
    }
    // SAFETY: `object` is given the `Visit` that it expects.
    unsafe { libc::dl_iterate_phdr(Some(object), (&raw mut visit).cast()) };
}
