use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use super::*;

const WORLD: Handle = 100;
const FROM_STATUS: Envelope = envelope(-1, 0);

const fn envelope(rank: i32, tag: i32) -> Envelope {
    Envelope {
        rank,
        tag,
        bytes: 8,
    }
}

fn members(ranks: &[i32]) -> Members {
    Members::new(ranks.to_vec(), Vec::new())
}

fn tracker() -> Tracker {
    let mut tracker = Tracker::default();
    tracker.communicators.adopt(WORLD, members(&[0, 1, 2, 3]));
    tracker
}

/// The last message that `work` records.
fn last(work: impl FnOnce(&mut dyn FnMut(&Message))) -> Option<Message> {
    let mut last = None;
    work(&mut |message| last = Some(*message));
    last
}

fn post(tracker: &mut Tracker, mode: Mode, comm: Handle) {
    tracker.post_receive(mode, comm, FROM_STATUS, false, |_| {});
}

fn complete(tracker: &mut Tracker, request: Handle, ticket: u64, source: i32) -> Option<Message> {
    last(|record| tracker.complete(request, ticket, false, |_| envelope(source, 0), record))
}

fn id(tracker: &mut Tracker, handle: Handle) -> u64 {
    tracker.communicators.get(handle).unwrap().id
}

#[test]
fn ranks_agree_on_a_communicator_whatever_else_each_has_created() {
    let (mut one, mut other) = (tracker(), tracker());
    one.communicators.create(1, None, members(&[0, 2]));
    one.communicators.create(2, None, members(&[0, 1]));
    other.communicators.create(7, None, members(&[0, 1]));
    assert_eq!(id(&mut one, 2), id(&mut other, 7));

    one.communicators.create(3, None, members(&[0, 1]));
    assert_ne!(id(&mut one, 3), id(&mut one, 2));
}

#[test]
fn both_sides_of_an_intercommunicator_agree_and_name_the_remote_ranks() {
    let (mut one, mut other) = (tracker(), tracker());
    one.communicators
        .create(1, None, Members::new(vec![0, 2], vec![1, 3]));
    other
        .communicators
        .create(1, None, Members::new(vec![1, 3], vec![0, 2]));
    assert_eq!(id(&mut one, 1), id(&mut other, 1));
    assert_eq!(
        last(|record| one.send(Mode::Blocking, 1, envelope(1, 0), record))
            .unwrap()
            .peer,
        3
    );
}

#[test]
fn a_receive_outlives_its_communicator() {
    let mut tracker = tracker();
    tracker.communicators.create(1, None, members(&[3, 2]));
    post(&mut tracker, Mode::Nonblocking(9), 1);
    tracker.communicators.free(1);
    let ticket = tracker.ticket();
    assert_eq!(complete(&mut tracker, 9, ticket, 0).unwrap().peer, 3);
}

#[test]
fn a_handle_that_another_thread_got_meanwhile_is_not_mistaken_for_the_completed_one() {
    let mut tracker = tracker();
    post(&mut tracker, Mode::Nonblocking(9), WORLD);
    let slow_thread = tracker.ticket();

    tracker.send(Mode::Nonblocking(9), WORLD, envelope(1, 0), |_| {});
    let fast_thread = tracker.ticket();
    assert_eq!(
        complete(&mut tracker, 9, fast_thread, 1).unwrap().kind,
        MessageKind::Sent
    );
    post(&mut tracker, Mode::Nonblocking(9), WORLD);
    let fast_thread = tracker.ticket();

    let first = complete(&mut tracker, 9, slow_thread, 2).unwrap();
    let second = complete(&mut tracker, 9, fast_thread, 3).unwrap();
    assert!(first.order < second.order);
}

#[test]
fn an_inactive_persistent_request_completes_without_a_message() {
    let mut tracker = tracker();
    post(&mut tracker, Mode::Persistent(9), WORLD);
    let received = |tracker: &mut Tracker| complete(tracker, 9, u64::MAX, 1).is_some();
    assert!(!received(&mut tracker));
    for _ in 0..2 {
        tracker.start(9, |_| {});
        assert!(received(&mut tracker));
        assert!(!received(&mut tracker));
    }
}

#[test]
fn persistent_collectives_pair_up_whatever_order_they_are_started_in() {
    let starts = |requests: [Handle; 2]| {
        let mut tracker = tracker();
        for request in [1, 2] {
            tracker.collective(
                Mode::Persistent(request),
                WORLD,
                envelope(-1, 3),
                Vec::new,
                |_| {},
            );
        }
        requests.map(|request| last(|record| tracker.start(request, record)).unwrap())
    };
    let ([a, b], [d, c]) = (starts([1, 2]), starts([2, 1]));
    assert_eq!((a, b), (c, d));
    assert_ne!(a, b);
}

thread_local!(static IS_STARVED: Cell<bool> = const { Cell::new(false) });

struct Starvable;

#[global_allocator]
static ALLOCATOR: Starvable = Starvable;

#[allow(unsafe_code)]
// SAFETY: it is the system's allocator, or fails.
unsafe impl GlobalAlloc for Starvable {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match IS_STARVED.get() {
            true => std::ptr::null_mut(),
            // SAFETY: as the caller promised.
            false => unsafe { System.alloc(layout) },
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as the caller promised.
        unsafe { System.dealloc(block, layout) }
    }
}

#[test]
fn with_no_memory_new_requests_and_communicators_go_untracked_and_later_ones_work() {
    let mut tracker = tracker();
    IS_STARVED.set(true);
    for handle in 1000..1100 {
        post(&mut tracker, Mode::Nonblocking(handle), WORLD);
        tracker.communicators.duplicate(handle, WORLD);
    }
    let received = complete(&mut tracker, 1099, u64::MAX, 1);
    let is_known = tracker.communicators.get(1099).is_some();
    tracker.communicators.free(1099);
    IS_STARVED.set(false);
    assert_eq!((received, is_known), (None, false));

    post(&mut tracker, Mode::Nonblocking(9), WORLD);
    assert!(complete(&mut tracker, 9, u64::MAX, 1).is_some());
}
