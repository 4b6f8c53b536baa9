//! The functions that the C hooks call; `c/ledger.h` declares them.

// Exporting a symbol is unsafe in that it could clash. All of these have the crate's prefix.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int, c_void};

use scope_trace::{Message, MessageKind};

use crate::ledger::{Envelope, Handle, Ledger, Members, Mode};
use crate::session;
use crate::shared::{self, with_ledger};

unsafe extern "C" {
    fn scope_mpi_read_status(call: *const c_void, index: c_int) -> Envelope;
    fn scope_mpi_group_size(comm: Handle, remote: bool) -> c_int;
    fn scope_mpi_translate(
        comm: Handle,
        remote: bool,
        n: c_int,
        from: *const c_int,
        to: *mut c_int,
    );
}

/// Records the message that `work` returns.
#[inline(always)]
fn record(work: impl FnOnce(&mut Ledger) -> Option<Message>) {
    with_ledger(|ledger| {
        if let Some(message) = work(ledger) {
            scope::internal::side(&message);
        }
    });
}

/// Introduces `comm` to the ledger, if it is new there.
#[inline(always)]
fn knowing(ledger: &mut Ledger, comm: Handle) -> &mut Ledger {
    if ledger.communicators.get(comm).is_none()
        && let Some(members) = members(comm)
    {
        ledger.communicators.adopt(comm, members);
    }
    ledger
}

/// Nothing if there is no memory, and then the call counts as dropped.
#[cold]
fn members(comm: Handle) -> Option<Members> {
    // SAFETY: hooks name only communicators that the MPI call has just accepted or made.
    let sizes = [false, true].map(|remote| unsafe { scope_mpi_group_size(comm, remote) });
    let ranks: usize = sizes.iter().map(|&size| size.max(0) as usize).sum();
    if !scope::internal::can_allocate(4 * size_of::<c_int>() * ranks + 4096) {
        scope::internal::count_dropped();
        return None;
    }
    let group = |remote| {
        let size = sizes[usize::from(remote)];
        let ranks = Vec::from_iter(0..size);
        let mut world = vec![-1; ranks.len()];
        if size > 0 {
            // SAFETY: the group exists, and both arrays have `size` elements.
            unsafe { scope_mpi_translate(comm, remote, size, ranks.as_ptr(), world.as_mut_ptr()) };
        }
        world
    };
    Some(Members::new(group(false), group(true)))
}

#[unsafe(no_mangle)]
extern "C" fn scope_mpi_region_enter(routine: c_int) -> u64 {
    session::enter(routine as usize)
}

#[unsafe(no_mangle)]
extern "C" fn scope_mpi_region_exit(routine: c_int, epoch: u64) {
    session::exit(routine as usize, epoch);
}

#[unsafe(no_mangle)]
extern "C" fn scope_mpi_start_session() {
    session::start();
}

/// # Safety
///
/// `library` and `host` are C strings.
#[unsafe(no_mangle)]
unsafe extern "C" fn scope_mpi_connect(
    rank: c_int,
    size: c_int,
    is_concurrent: bool,
    library: *const c_char,
    host: *const c_char,
) {
    // SAFETY: the caller promises it.
    let [library, host] = [library, host].map(|text| unsafe { CStr::from_ptr(text) });
    // SAFETY: below `MPI_THREAD_MULTIPLE`, MPI itself allows one thread at a time in its calls.
    unsafe { shared::open(is_concurrent) };
    let (library, host) = (library.to_string_lossy(), host.to_string_lossy());
    session::connect(rank as usize, size as usize, &library, &host);
}

#[unsafe(no_mangle)]
extern "C" fn scope_mpi_disconnect() {
    session::disconnect();
}

#[unsafe(no_mangle)]
extern "C" fn scope_mpi_finish_session() {
    session::finish();
}

#[unsafe(no_mangle)]
extern "C" fn scope_mpi_save() {
    session::save_before_abort();
}

#[unsafe(no_mangle)]
extern "C" fn scope_mpi_send(mode: c_int, request: Handle, comm: Handle, envelope: Envelope) {
    let mode = Mode::new(mode, request);
    record(|ledger| knowing(ledger, comm).send(mode, comm, envelope));
}

#[unsafe(no_mangle)]
extern "C" fn scope_mpi_receive(comm: Handle, envelope: Envelope, only_probed: bool) {
    let kind = if only_probed {
        MessageKind::Probe
    } else {
        MessageKind::Receive
    };
    record(|ledger| knowing(ledger, comm).message(kind, comm, envelope));
}

#[unsafe(no_mangle)]
extern "C" fn scope_mpi_post_receive(mode: c_int, request: Handle, comm: Handle, known: Envelope) {
    let mode = Mode::new(mode, request);
    record(|ledger| knowing(ledger, comm).post_receive(mode, comm, known));
}

#[unsafe(no_mangle)]
extern "C" fn scope_mpi_collective(mode: c_int, request: Handle, comm: Handle, part: Envelope) {
    let mode = Mode::new(mode, request);
    record(|ledger| knowing(ledger, comm).collective(mode, comm, part));
}

#[unsafe(no_mangle)]
extern "C" fn scope_mpi_other_request(request: Handle) {
    with_ledger(|ledger| ledger.other_request(request));
}

#[unsafe(no_mangle)]
extern "C" fn scope_mpi_start_request(request: Handle) {
    record(|ledger| ledger.start(request));
}

#[unsafe(no_mangle)]
extern "C" fn scope_mpi_free_request(request: Handle) {
    with_ledger(|ledger| ledger.free_request(request));
}

#[unsafe(no_mangle)]
extern "C" fn scope_mpi_ticket() -> u64 {
    shared::ticket()
}

/// # Safety
///
/// `call` is the thread's `struct call`, and has a status at `index`.
#[unsafe(no_mangle)]
unsafe extern "C" fn scope_mpi_complete(
    request: Handle,
    ticket: u64,
    call: *const c_void,
    index: c_int,
) {
    // SAFETY: the caller promises it.
    let status = || unsafe { scope_mpi_read_status(call, index) };
    record(|ledger| ledger.complete(request, ticket, status));
}

/// Asks nothing of `comm`, which after `MPI_Comm_idup` cannot be used yet.
#[unsafe(no_mangle)]
extern "C" fn scope_mpi_duplicate(parent: Handle, comm: Handle) {
    with_ledger(|ledger| {
        knowing(ledger, parent)
            .communicators
            .duplicate(comm, parent)
    });
}

#[unsafe(no_mangle)]
extern "C" fn scope_mpi_derive(parent: Handle, comm: Handle) {
    with_ledger(|ledger| {
        let communicators = &mut knowing(ledger, parent).communicators;
        if let Some(members) = members(comm) {
            communicators.create(comm, Some(parent), members);
        }
    });
}

#[unsafe(no_mangle)]
extern "C" fn scope_mpi_create(comm: Handle) {
    with_ledger(|ledger| {
        if let Some(members) = members(comm) {
            ledger.communicators.create(comm, None, members);
        }
    });
}

#[unsafe(no_mangle)]
extern "C" fn scope_mpi_free_communicator(comm: Handle) {
    with_ledger(|ledger| ledger.communicators.free(comm));
}
