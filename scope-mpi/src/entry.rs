//! The functions that the C hooks call; `c/tracker.h` declares them.

// Exporting a symbol is unsafe in that it could clash. All of these have the crate's prefix.
#![allow(unsafe_code)]

use std::convert::identity;
use std::ffi::{CStr, c_char, c_int};

use scope::internal::{fresh_starts, side};
use scope_trace::side::{Awaited, Communicator, Need};
use scope_trace::{Message, MessageKind};

use crate::session;
use crate::shared::{self, with_tracker};
use crate::timing::Timing;
use crate::tracker::{Envelope, Handle, Members, Mode, Tracker};

/// By `enum need`.
const NEEDS: [Need; 4] = [
    Need::Message,
    Need::Receiver,
    Need::AllRanks,
    Need::SomeRanks,
];
/// By `enum transfer`.
const TRANSFERS: [MessageKind; 4] = [
    MessageKind::Put,
    MessageKind::Get,
    MessageKind::FileRead,
    MessageKind::FileWrite,
];

unsafe extern "C" {
    fn scope_mpi_read_status(
        timing: *const Timing,
        index: c_int,
        may_be_cancelled: bool,
    ) -> Envelope;
    fn scope_mpi_is_self(comm: Handle) -> bool;
    fn scope_mpi_sources(comm: Handle, ranks: *mut c_int) -> c_int;
    fn scope_mpi_group_size(comm: Handle, remote: bool) -> c_int;
    fn scope_mpi_translate(
        comm: Handle,
        remote: bool,
        n: c_int,
        from: *const c_int,
        to: *mut c_int,
    );
}

/// What records a message. A function would be called through a shim, which is never inlined.
#[inline(always)]
fn recorder() -> impl FnMut(&Message) {
    identity(
        #[inline(always)]
        |message: &Message| side(message),
    )
}

/// Introduces `comm` to the tracker and to the log, if it is new there.
#[inline(always)]
fn knowing(tracker: &mut Tracker, comm: Handle) -> &mut Tracker {
    let known = tracker.communicators.get(comm);
    if known.is_none_or(|known| known.described_at != fresh_starts()) {
        introduce(tracker, comm);
    }
    tracker
}

#[cold]
fn introduce(tracker: &mut Tracker, comm: Handle) {
    if let Some(known) = tracker.communicators.get(comm) {
        let name = std::mem::take(&mut known.name);
        describe(tracker, comm, &name);
    } else if let Some(members) = members(comm) {
        tracker.communicators.adopt(comm, members);
        // SAFETY: it only compares two handles.
        let is_self = unsafe { scope_mpi_is_self(comm) };
        describe(tracker, comm, if is_self { "MPI_COMM_SELF" } else { "" });
    }
}

fn describe(tracker: &mut Tracker, comm: Handle, name: &str) {
    let Some(known) = tracker.communicators.get(comm) else {
        return;
    };
    known.described_at = fresh_starts();
    if scope::internal::can_allocate(size_of_val(&*known.members.peers) + 8192) {
        known.name = name.into();
        Communicator::describe(known.id, name, &known.members.peers).for_each(|part| side(&part));
    }
}

/// The ranks that send to this one in a neighbourhood collective.
#[cold]
fn sources(comm: Handle) -> Vec<i32> {
    // SAFETY: the MPI call has just accepted `comm`, and the second call gets the room that the
    // first has asked for.
    unsafe {
        let mut ranks = vec![-1; scope_mpi_sources(comm, std::ptr::null_mut()).max(0) as usize];
        scope_mpi_sources(comm, ranks.as_mut_ptr());
        ranks
    }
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
extern "C" fn scope_mpi_begin_call(timing: &mut Timing, routine: c_int, caller: u64) {
    timing.begin(routine as usize, caller);
}

#[unsafe(no_mangle)]
extern "C" fn scope_mpi_begin_poll(timing: &mut Timing, routine: c_int, caller: u64) {
    timing.begin_poll(routine as usize, caller);
}

#[unsafe(no_mangle)]
extern "C" fn scope_mpi_end_call(timing: &mut Timing) {
    timing.end();
}

/// Exit handlers run last to first. So ours must be there before any of the program's, which may
/// still call MPI.
#[unsafe(no_mangle)]
extern "C" fn scope_mpi_loaded() {
    scope::internal::save_at_exit();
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
    world: Handle,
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
    with_tracker(|tracker| {
        tracker.communicators.adopt_world(world, size);
        describe(tracker, world, "MPI_COMM_WORLD");
    });
    let (library, host) = (library.to_string_lossy(), host.to_string_lossy());
    session::connect(rank as usize, size as usize, is_concurrent, &library, &host);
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
    with_tracker(|tracker| knowing(tracker, comm).send(mode, comm, envelope, recorder()));
}

/// # Safety
///
/// `timing` is that of the thread's `struct call`, which has a status.
#[unsafe(no_mangle)]
unsafe extern "C" fn scope_mpi_receive(timing: *mut Timing, comm: Handle, asked: Envelope) {
    // SAFETY: the caller promises it.
    let (found, timing) = unsafe { (scope_mpi_read_status(timing, 0, false), &mut *timing) };
    with_tracker(|tracker| {
        knowing(tracker, comm).receive(comm, asked, found, |it| timing.record(it))
    });
}

/// # Safety
///
/// As for [`scope_mpi_receive`].
#[unsafe(no_mangle)]
unsafe extern "C" fn scope_mpi_probe(timing: *mut Timing, comm: Handle) {
    // SAFETY: the caller promises it.
    let (found, timing) = unsafe { (scope_mpi_read_status(timing, 0, false), &mut *timing) };
    with_tracker(|tracker| knowing(tracker, comm).probe(comm, found, |it| timing.record(it)));
}

#[unsafe(no_mangle)]
extern "C" fn scope_mpi_post_receive(
    mode: c_int,
    request: Handle,
    comm: Handle,
    asked: Envelope,
    is_known: bool,
) {
    let mode = Mode::new(mode, request);
    with_tracker(|tracker| {
        knowing(tracker, comm).post_receive(mode, comm, asked, is_known, recorder())
    });
}

#[unsafe(no_mangle)]
extern "C" fn scope_mpi_collective(mode: c_int, request: Handle, comm: Handle, part: Envelope) {
    let mode = Mode::new(mode, request);
    with_tracker(|tracker| {
        knowing(tracker, comm).collective(mode, comm, part, || sources(comm), recorder())
    });
}

/// A collective operation of all who share a window or a file.
#[unsafe(no_mangle)]
extern "C" fn scope_mpi_meet(handle: Handle) {
    let part = Envelope {
        rank: -1,
        tag: Message::AWAITED | Message::WAITS,
        bytes: 0,
    };
    with_tracker(|tracker| tracker.collective(Mode::Blocking, handle, part, Vec::new, recorder()));
}

#[unsafe(no_mangle)]
extern "C" fn scope_mpi_transfer(transfer: c_int, handle: Handle, envelope: Envelope) {
    with_tracker(|tracker| side(&tracker.transfer(TRANSFERS[transfer as usize], handle, envelope)));
}

#[unsafe(no_mangle)]
extern "C" fn scope_mpi_await(timing: &Timing, need: c_int, comm: Handle, asked: Envelope) {
    with_tracker(|tracker| {
        side(&Awaited {
            is_polled: timing.is_poll,
            ..tracker.awaited(NEEDS[need as usize], comm, asked)
        });
    });
}

#[unsafe(no_mangle)]
extern "C" fn scope_mpi_await_request(timing: &Timing, request: Handle, is_one_of: bool) {
    with_tracker(|tracker| {
        if let Some(awaited) = tracker.awaited_request(request) {
            side(&Awaited {
                is_one_of,
                is_polled: timing.is_poll,
                ..awaited
            });
        }
    });
}

#[unsafe(no_mangle)]
extern "C" fn scope_mpi_await_end() {
    side(&Awaited::END);
}

#[unsafe(no_mangle)]
extern "C" fn scope_mpi_other_request(request: Handle) {
    with_tracker(|tracker| tracker.other_request(request));
}

#[unsafe(no_mangle)]
extern "C" fn scope_mpi_start_request(request: Handle) {
    with_tracker(|tracker| tracker.start(request, recorder()));
}

#[unsafe(no_mangle)]
extern "C" fn scope_mpi_is_receiving(request: Handle) -> bool {
    let mut is_receiving = false;
    with_tracker(|tracker| is_receiving = tracker.is_receiving(request));
    is_receiving
}

#[unsafe(no_mangle)]
extern "C" fn scope_mpi_cancel_request(request: Handle) {
    with_tracker(|tracker| tracker.cancel(request));
}

#[unsafe(no_mangle)]
extern "C" fn scope_mpi_free_request(request: Handle) {
    with_tracker(|tracker| tracker.free_request(request, recorder()));
}

#[unsafe(no_mangle)]
extern "C" fn scope_mpi_ticket() -> u64 {
    shared::ticket()
}

/// # Safety
///
/// `timing` is that of the thread's `struct call`, which has a status at `index`.
#[unsafe(no_mangle)]
unsafe extern "C" fn scope_mpi_complete(
    timing: *mut Timing,
    request: Handle,
    ticket: u64,
    index: c_int,
    stays: bool,
) {
    // SAFETY: the caller promises it.
    let status =
        |may_be_cancelled| unsafe { scope_mpi_read_status(timing, index, may_be_cancelled) };
    let record = identity(
        #[inline(always)]
        // SAFETY: likewise, and the reference is gone before the status is next read.
        |message: &Message| unsafe { &mut *timing }.record(message),
    );
    with_tracker(|tracker| tracker.complete(request, ticket, stays, status, record));
}

/// Asks nothing of `comm`, which after `MPI_Comm_idup` cannot be used yet.
#[unsafe(no_mangle)]
extern "C" fn scope_mpi_duplicate(parent: Handle, comm: Handle) {
    with_tracker(|tracker| {
        knowing(tracker, parent)
            .communicators
            .duplicate(comm, parent);
        describe(tracker, comm, "");
    });
}

#[unsafe(no_mangle)]
extern "C" fn scope_mpi_derive(parent: Handle, comm: Handle) {
    with_tracker(|tracker| {
        let communicators = &mut knowing(tracker, parent).communicators;
        if let Some(members) = members(comm) {
            communicators.create(comm, Some(parent), members);
            describe(tracker, comm, "");
        }
    });
}

#[unsafe(no_mangle)]
extern "C" fn scope_mpi_create(comm: Handle) {
    with_tracker(|tracker| {
        if let Some(members) = members(comm) {
            tracker.communicators.create(comm, None, members);
            describe(tracker, comm, "");
        }
    });
}

/// # Safety
///
/// `name` is a C string.
#[unsafe(no_mangle)]
unsafe extern "C" fn scope_mpi_name(comm: Handle, name: *const c_char) {
    // SAFETY: the caller promises it.
    let name = unsafe { CStr::from_ptr(name) }.to_string_lossy();
    with_tracker(|tracker| describe(knowing(tracker, comm), comm, &name));
}

/// A window or a file was made on `comm`.
///
/// # Safety
///
/// `name` is a C string.
#[unsafe(no_mangle)]
unsafe extern "C" fn scope_mpi_open(comm: Handle, handle: Handle, name: *const c_char) {
    // SAFETY: the caller promises it.
    let name = unsafe { CStr::from_ptr(name) }.to_string_lossy();
    with_tracker(|tracker| {
        knowing(tracker, comm).communicators.duplicate(handle, comm);
        describe(tracker, handle, &name);
    });
}

#[unsafe(no_mangle)]
extern "C" fn scope_mpi_free_communicator(comm: Handle) {
    with_tracker(|tracker| tracker.communicators.free(comm));
}
