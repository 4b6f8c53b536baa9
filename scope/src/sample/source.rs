//! What interrupts a thread once in each period of its time in user code.

use std::os::fd::{AsRawFd, OwnedFd};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::{mem, ptr};

use libc::c_int;

use super::system::{Pages, Tid};
use crate::counters::PerfAttributes;
use crate::usage::CpuClock;

const F_SETSIG: c_int = 10;
const F_SETOWN_EX: c_int = 15;
const F_OWNER_TID: c_int = 0;

/// A perf event on a thread's CPU time. It is passed over whenever it finds the thread in the kernel.
#[derive(Debug)]
pub(super) struct PerfEvent(OwnedFd);

impl PerfEvent {
    /// It does nothing until it is told to signal, or given a queue.
    pub(super) fn open(tid: Tid, period_ns: i64) -> Option<Self> {
        const SOFTWARE: u32 = 1;
        const TASK_CLOCK: u64 = 1;
        const ADDRESS_AND_TIME: u64 = 1 | 1 << 2;
        const USER_CODE_ONLY: u64 = 1 << 5 | 1 << 6;
        const OWN_CLOCK: u64 = 1 << 25;
        let attributes = PerfAttributes {
            kind: SOFTWARE,
            event: TASK_CLOCK,
            period: period_ns as u64,
            sample_fields: ADDRESS_AND_TIME,
            flags: USER_CODE_ONLY | OWN_CLOCK,
            clock: libc::CLOCK_MONOTONIC,
            ..PerfAttributes::default()
        };
        attributes.open(tid, None).ok().map(Self)
    }

    /// Has it send `tid` the signal.
    pub(super) fn signalling(self, tid: Tid, signal: c_int) -> Option<Self> {
        let (event, owner) = (self.0.as_raw_fd(), [F_OWNER_TID, tid]);
        // SAFETY: `owner` is laid out as an `f_owner_ex`, and the event is open.
        let is_set = unsafe {
            libc::fcntl(event, F_SETOWN_EX, &raw const owner) == 0
                && libc::fcntl(event, F_SETSIG, signal) == 0
                && libc::fcntl(event, libc::F_SETFL, libc::O_ASYNC) == 0
        };
        is_set.then_some(self)
    }

    /// Has the kernel note each sample's address instead, for a thread that takes no signal.
    pub(super) fn into_queue(self) -> Option<Queue> {
        // SAFETY: the call takes no pointer.
        let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
        let pages = Pages::of_descriptor((1 + Queue::PAGES) * page, self.0.as_raw_fd())?;
        Some(Queue {
            pages,
            page_words: page / 8,
        })
    }
}

/// The ring that the kernel writes an event's samples to. The event lives as long as this does.
#[derive(Debug)]
pub(super) struct Queue {
    pages: Pages,
    page_words: usize,
}

impl Queue {
    const PAGES: usize = 2;
    /// The words of the first page that count the bytes written and read.
    const HEAD: usize = 128;
    const TAIL: usize = 129;
    const LOST: u32 = 2;
    const SAMPLE: u32 = 9;

    fn word(&self, index: usize) -> &AtomicU64 {
        // SAFETY: the callers stay within the mapping, which the kernel writes in whole words.
        unsafe { &*self.pages.start.cast::<AtomicU64>().add(index) }
    }

    /// Hands `sink` the time and address of each sample, and returns how many the kernel lost.
    pub(super) fn take(&mut self, mut sink: impl FnMut(i64, u64)) -> u64 {
        let data = |at: usize| {
            self.word(self.page_words + at % (Self::PAGES * self.page_words))
                .load(Relaxed)
        };
        let (head, mut lost) = (self.word(Self::HEAD).load(Acquire), 0);
        let mut at = self.word(Self::TAIL).load(Relaxed) as usize / 8;
        while at < head as usize / 8 {
            let (kind, bytes) = (data(at) as u32, data(at) >> 48);
            match kind {
                Self::SAMPLE => sink(data(at + 2) as i64, data(at + 1)),
                Self::LOST => lost += data(at + 2),
                _ => {}
            }
            at += (bytes as usize / 8).max(1);
        }
        self.word(Self::TAIL).store(head, Release);
        lost
    }
}

/// A timer on a thread's user time. It needs no permission, and fires only at the kernel's tick.
#[derive(Debug)]
pub(super) struct Timer(c_int);

impl Timer {
    pub(super) fn start(tid: Tid, signal: c_int, period_ns: i64) -> Option<Self> {
        let period = libc::timespec {
            tv_sec: period_ns / 1_000_000_000,
            tv_nsec: period_ns % 1_000_000_000,
        };
        let setting = libc::itimerspec {
            it_interval: period,
            it_value: period,
        };
        // SAFETY: a `sigevent` is plain data, and each pointer is to a value of the right type.
        unsafe {
            let (mut event, mut id): (libc::sigevent, c_int) = (mem::zeroed(), 0);
            (event.sigev_notify, event.sigev_signo) = (libc::SIGEV_THREAD_ID, signal);
            event.sigev_notify_thread_id = tid;
            let clock = CpuClock::User.of(tid);
            let created =
                libc::syscall(libc::SYS_timer_create, clock, &raw const event, &raw mut id);
            let timer = (created == 0).then(|| Self(id))?;
            let set = libc::syscall(
                libc::SYS_timer_settime,
                id,
                0,
                &raw const setting,
                ptr::null::<()>(),
            );
            (set == 0).then_some(timer)
        }
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        // SAFETY: the timer is ours, and the call takes no pointer.
        unsafe { libc::syscall(libc::SYS_timer_delete, self.0) };
    }
}
