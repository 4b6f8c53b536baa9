//! The functions that the C hooks call; `c/ledger.h` declares them.

// Exporting a symbol is unsafe in that it could clash. All of these have the crate's prefix.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use scope::trace::{Message, MessageKind};

use crate::ledger::{Completion, Envelope, Handle, Ledger, Members, Mode};
use crate::session;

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

/// Present from `MPI_Init` on. MPI is never called with the lock held, since MPI may call back.
static LEDGER: Mutex<Option<Ledger>> = Mutex::new(None);
/// A copy of [`Ledger::ticket`], so that a polling call that completes nothing takes no lock.
static TICKET: AtomicU64 = AtomicU64::new(0);

fn with_ledger<T>(work: impl FnOnce(&mut Ledger) -> T) -> Option<T> {
    let mut ledger = LEDGER.lock().unwrap_or_else(PoisonError::into_inner);
    let ledger = ledger.as_mut()?;
    let result = work(ledger);
    TICKET.store(ledger.ticket(), Relaxed);
    Some(result)
}

/// Runs `work` once the ledger knows `comm`, a valid communicator.
fn with_communicator<T>(comm: Handle, work: impl Fn(&mut Ledger) -> Option<T>) -> Option<T> {
    let known = with_ledger(|l| l.communicators.get(comm).is_some().then(|| work(l)))?;
    known.unwrap_or_else(|| {
        let members = members(comm);
        with_ledger(|ledger| {
            ledger.communicators.adopt(comm, members);
            work(ledger)
        })?
    })
}

#[cold]
fn members(comm: Handle) -> Members {
    let group = |remote| {
        // SAFETY: hooks name only communicators that the MPI call has just accepted or made.
        let size = unsafe { scope_mpi_group_size(comm, remote) };
        let ranks = Vec::from_iter(0..size);
        let mut world = vec![-1; ranks.len()];
        if size > 0 {
            // SAFETY: the group exists, and both arrays have `size` elements.
            unsafe { scope_mpi_translate(comm, remote, size, ranks.as_ptr(), world.as_mut_ptr()) };
        }
        world
    };
    Members::new(group(false), group(true))
}

fn record(message: Option<Message>) {
    if let Some(message) = message {
        scope::internal::message(&message);
    }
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
    library: *const c_char,
    host: *const c_char,
) {
    // SAFETY: the caller promises it.
    let [library, host] = [library, host].map(|text| unsafe { CStr::from_ptr(text) });
    *LEDGER.lock().unwrap_or_else(PoisonError::into_inner) = Some(Ledger::default());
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
    record(with_communicator(comm, |l| l.send(mode, comm, envelope)));
}

#[unsafe(no_mangle)]
extern "C" fn scope_mpi_receive(comm: Handle, envelope: Envelope, only_probed: bool) {
    let kind = if only_probed {
        MessageKind::Probe
    } else {
        MessageKind::Receive
    };
    record(with_communicator(comm, |l| l.message(kind, comm, envelope)));
}

#[unsafe(no_mangle)]
extern "C" fn scope_mpi_post_receive(mode: c_int, request: Handle, comm: Handle, known: Envelope) {
    let mode = Mode::new(mode, request);
    with_communicator(comm, |l| l.post_receive(mode, comm, known));
}

#[unsafe(no_mangle)]
extern "C" fn scope_mpi_collective(mode: c_int, request: Handle, comm: Handle, part: Envelope) {
    let mode = Mode::new(mode, request);
    record(with_communicator(comm, |l| l.collective(mode, comm, part)));
}

#[unsafe(no_mangle)]
extern "C" fn scope_mpi_other_request(request: Handle) {
    with_ledger(|ledger| ledger.other_request(request));
}

#[unsafe(no_mangle)]
extern "C" fn scope_mpi_start_request(request: Handle) {
    record(with_ledger(|ledger| ledger.start(request)).flatten());
}

#[unsafe(no_mangle)]
extern "C" fn scope_mpi_free_request(request: Handle) {
    with_ledger(|ledger| ledger.free_request(request));
}

#[unsafe(no_mangle)]
extern "C" fn scope_mpi_ticket() -> u64 {
    TICKET.load(Relaxed)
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
    let completion = with_ledger(|ledger| ledger.complete(request, ticket)).flatten();
    record(completion.and_then(|completion| match completion {
        Completion::Known(message) => Some(message),
        // SAFETY: the caller promises it.
        Completion::Receive(arrival) => arrival.with(unsafe { scope_mpi_read_status(call, index) }),
    }));
}

/// Asks nothing of `comm`, which after `MPI_Comm_idup` cannot be used yet.
#[unsafe(no_mangle)]
extern "C" fn scope_mpi_duplicate(parent: Handle, comm: Handle) {
    with_communicator(parent, |ledger| {
        let parent = ledger.communicators.get(parent)?.clone();
        ledger.communicators.create(comm, parent.id, parent.members);
        Some(())
    });
}

#[unsafe(no_mangle)]
extern "C" fn scope_mpi_derive(parent: Handle, comm: Handle) {
    if let Some(parent) = with_communicator(parent, |l| Some(l.communicators.get(parent)?.id)) {
        create(comm, parent);
    }
}

#[unsafe(no_mangle)]
extern "C" fn scope_mpi_create(comm: Handle) {
    // Without `MPI_Init` there is no world to translate ranks to.
    if with_ledger(|_| ()).is_some() {
        create(comm, 0);
    }
}

fn create(comm: Handle, parent: u64) {
    let members = members(comm);
    with_ledger(|ledger| ledger.communicators.create(comm, parent, members));
}

#[unsafe(no_mangle)]
extern "C" fn scope_mpi_free_communicator(comm: Handle) {
    with_ledger(|ledger| ledger.communicators.free(comm));
}
