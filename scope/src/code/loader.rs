//! The executable and the libraries that are loaded, as the dynamic loader lists them.
#![allow(unsafe_code)]

use std::ffi::{CStr, OsStr, c_void};
use std::ops::{ControlFlow, Range};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::sync::Once;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};
use std::{fs, slice};

use libc::{Elf64_Phdr, c_int, dl_phdr_info};
use scope_trace::Module;

const NT_GNU_BUILD_ID: u32 = 3;
/// How long a fork waits for us to leave the loader's list.
const FORK_PATIENCE: Duration = Duration::from_millis(500);

/// The list has a lock, which the child of a fork would find taken for ever. So a fork and a look
/// at the list keep out of each other's way.
static LOOKERS: AtomicU32 = AtomicU32::new(0);
static FORKS: AtomicU32 = AtomicU32::new(0);

/// A module, where it is in memory. It stays loaded for as long as this is lent out.
pub(crate) struct Mapped {
    /// As yet without what [`describe_file`] adds.
    pub(crate) module: Module,
    pub(crate) code: Range<u64>,
    /// Its `.eh_frame_hdr`, or nothing.
    pub(crate) unwind_index: Range<u64>,
    pub(crate) readable: Vec<Range<u64>>,
}

/// One entry of the loader's list.
pub(crate) struct Listed<'a>(&'a dl_phdr_info);

impl Listed<'_> {
    /// How many modules the loader has opened, and how many it has closed.
    pub(crate) fn changes(&self) -> (u64, u64) {
        (self.0.dlpi_adds, self.0.dlpi_subs)
    }

    /// Nothing for a module without code.
    pub(crate) fn mapped(&self) -> Option<Mapped> {
        // SAFETY: only `each_module` makes a `Listed`, and lends it out during the loader's call.
        unsafe { describe(self.0) }
    }
}

type Visit<'a> = &'a mut dyn FnMut(Listed<'_>) -> ControlFlow<()>;

/// Shows `visit` each module. Returns false, having shown none, while another thread forks.
pub(crate) fn each_module(mut visit: Visit<'_>) -> bool {
    unsafe extern "C" fn one(info: *mut dl_phdr_info, _: usize, visit: *mut c_void) -> c_int {
        // SAFETY: the loader passes a valid `info`, and the `Visit` from below.
        let (info, visit) = unsafe { (&*info, &mut *visit.cast::<Visit<'_>>()) };
        visit(Listed(info)).is_break().into()
    }
    static HANDLERS: Once = Once::new();
    // SAFETY: the three are functions of the right type.
    HANDLERS.call_once(|| unsafe {
        _ = libc::pthread_atfork(Some(before_fork), Some(in_parent), Some(in_child))
    });

    LOOKERS.fetch_add(1, SeqCst);
    let may_look = FORKS.load(SeqCst) == 0;
    if may_look {
        // SAFETY: `one` is given the `Visit` that it expects.
        unsafe { libc::dl_iterate_phdr(Some(one), (&raw mut visit).cast()) };
    }
    LOOKERS.fetch_sub(1, SeqCst);
    may_look
}

/// The module whose code holds `address`, as yet without what [`describe_file`] adds.
pub(super) fn module_at(address: u64) -> Option<Module> {
    let (mut found, start) = (None, Instant::now());
    let mut visit = |listed: Listed<'_>| {
        found = listed.mapped().filter(|it| it.code.contains(&address));
        match found {
            Some(_) => ControlFlow::Break(()),
            None => ControlFlow::Continue(()),
        }
    };
    while !each_module(&mut visit) && start.elapsed() < FORK_PATIENCE {
        std::thread::yield_now();
    }
    found.map(|it| it.module)
}

extern "C" fn before_fork() {
    FORKS.fetch_add(1, SeqCst);
    let start = Instant::now();
    while LOOKERS.load(SeqCst) > 0 && start.elapsed() < FORK_PATIENCE {
        std::thread::yield_now();
    }
}

extern "C" fn in_parent() {
    FORKS.fetch_sub(1, SeqCst);
}

extern "C" fn in_child() {
    FORKS.store(0, SeqCst);
    LOOKERS.store(0, SeqCst);
}

/// # Safety
///
/// `info` comes from the loader, and its module stays loaded during this call.
unsafe fn describe(info: &dl_phdr_info) -> Option<Mapped> {
    // SAFETY: by the caller's word.
    let headers = unsafe { slice::from_raw_parts(info.dlpi_phdr, info.dlpi_phnum.into()) };
    let place = |header: &Elf64_Phdr| {
        let start = info.dlpi_addr.wrapping_add(header.p_vaddr);
        start..start.saturating_add(header.p_memsz)
    };
    let of_kind = |kind, flags| {
        let is_wanted = move |it: &&Elf64_Phdr| it.p_type == kind && it.p_flags & flags == flags;
        headers.iter().filter(is_wanted)
    };
    let hull = |flags| {
        let segments = of_kind(libc::PT_LOAD, flags).map(place);
        segments.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
    };
    let (all, code) = (hull(0)?, hull(libc::PF_X)?);
    let readable = Vec::from_iter(of_kind(libc::PT_LOAD, libc::PF_R).map(place));
    let is_loaded = |part: &Range<u64>| {
        readable
            .iter()
            .any(|it| it.start <= part.start && part.end <= it.end)
    };
    let index = of_kind(libc::PT_GNU_EH_FRAME, 0).map(place).find(is_loaded);
    let build_id = of_kind(libc::PT_NOTE, 0)
        .map(place)
        .filter(is_loaded)
        .find_map(|notes| {
            // SAFETY: the notes lie in a readable segment.
            build_id(unsafe {
                slice::from_raw_parts(notes.start as *const u8, (notes.end - notes.start) as usize)
            })
        });
    // SAFETY: the name is null or a string.
    let name = unsafe { info.dlpi_name.as_ref().map(|name| CStr::from_ptr(name)) };
    let module = Module {
        path: OsStr::from_bytes(name.unwrap_or_default().to_bytes()).into(),
        build_id: build_id.unwrap_or_default().to_vec(),
        bias: info.dlpi_addr,
        start: all.start,
        end: all.end,
        file_size: 0,
        modified_ns: 0,
    };
    Some(Mapped {
        module,
        code,
        unwind_index: index.unwrap_or(0..0),
        readable,
    })
}

fn build_id(mut notes: &[u8]) -> Option<&[u8]> {
    loop {
        let mut number = || Some(u32::from_ne_bytes(notes.split_off(..4)?.try_into().ok()?));
        let (name_length, length, kind) = (number()? as usize, number()? as usize, number()?);
        let name = notes.split_off(..name_length.next_multiple_of(4))?;
        let contents = notes.split_off(..length.next_multiple_of(4))?;
        if kind == NT_GNU_BUILD_ID && name == b"GNU\0" {
            return Some(&contents[..length]);
        }
    }
}

/// Gives a module the path, length and date of its file. `maps` is `/proc/self/maps`, which has
/// the true path where the loader has none, or one relative to a directory that was left since.
pub(crate) fn describe_file(module: &mut Module, maps: &[u8]) {
    let start = format!("{:08x}-", module.start & !0xfff);
    let line = maps
        .split(|&byte| byte == b'\n')
        .find(|line| line.starts_with(start.as_bytes()));
    let path = line.and_then(|line| line.splitn(6, |&byte| byte == b' ').nth(5));
    let path = path.unwrap_or_default().trim_ascii_start();
    let (path, is_deleted) = path
        .strip_suffix(b" (deleted)")
        .map_or((path, false), |it| (it, true));
    if !path.is_empty() {
        module.path = PathBuf::from(OsStr::from_bytes(path));
    }
    // What has taken the place of a deleted file is another build.
    if let Some(file) = fs::metadata(&module.path).ok().filter(|_| !is_deleted) {
        module.file_size = file.len();
        module.modified_ns = file
            .mtime()
            .saturating_mul(1_000_000_000)
            .saturating_add(file.mtime_nsec());
    }
}
