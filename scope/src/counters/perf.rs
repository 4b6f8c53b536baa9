//! A thread's perf events, read together.
//!
//! A thread can only read descriptors in the program's table, where the program may close them and
//! use their numbers again. So ours are numbered far above the program's, and each is asked for its
//! event's id before it is read or closed.

use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};

use libc::c_int;
use scope_trace::counter::{MAX_COUNTERS, PerfEvent};
use scope_trace::side::Reading;

use crate::usage::Tid;

/// The kernel's `perf_event_attr`, up to the last field that we need.
#[repr(C)]
#[derive(Default)]
pub(crate) struct PerfAttributes {
    pub kind: u32,
    pub size: u32,
    pub event: u64,
    pub period: u64,
    pub sample_fields: u64,
    pub read_format: u64,
    pub flags: u64,
    pub unused: [u32; 11],
    pub clock: c_int,
}

impl PerfAttributes {
    /// Opens the event on a thread, where 0 is the caller, and perhaps in the group of a `leader`.
    pub(crate) fn open(&self, tid: Tid, leader: Option<RawFd>) -> io::Result<OwnedFd> {
        const ANY_CPU: c_int = -1;
        const CLOSE_ON_EXEC: libc::c_ulong = 1 << 3;
        let (call, leader) = (libc::SYS_perf_event_open, leader.unwrap_or(-1));
        let attributes = Self {
            size: size_of::<Self>() as u32,
            ..*self
        };
        // SAFETY: the attributes are as long as they say, and a new descriptor is ours alone.
        unsafe {
            match libc::syscall(
                call,
                &raw const attributes,
                tid,
                ANY_CPU,
                leader,
                CLOSE_ON_EXEC,
            ) {
                ..0 => Err(io::Error::last_os_error()),
                opened => Ok(OwnedFd::from_raw_fd(opened as c_int)),
            }
        }
    }
}

/// Events of the calling thread, which the kernel has on the processor all together or not at all.
#[derive(Debug)]
pub(super) struct Group(Vec<Descriptor>);

impl Group {
    pub(super) fn open(events: impl Iterator<Item = PerfEvent>) -> io::Result<Self> {
        const BOTH_TIMES_AND_GROUP: u64 = 1 | 1 << 1 | 1 << 3;
        // A pinned group takes no turns with others, so its counts are never estimates.
        const PINNED: u64 = 1 << 2;
        const NOT_IN_USER: u64 = 1 << 4;
        const NOT_IN_KERNEL: u64 = 1 << 5 | 1 << 6;
        const DISABLED: u64 = 1;
        const ENABLE: libc::c_ulong = 0x2400;
        let mut group = Vec::<Descriptor>::new();
        for event in events {
            let flag = |is_set: bool, flag: u64| if is_set { flag } else { 0 };
            let attributes = PerfAttributes {
                kind: event.kind,
                event: event.config,
                read_format: BOTH_TIMES_AND_GROUP,
                // One that joined a running group would count only from the next context switch.
                flags: flag(group.is_empty(), PINNED | DISABLED)
                    | flag(!event.in_user, NOT_IN_USER)
                    | flag(!event.in_kernel, NOT_IN_KERNEL),
                ..PerfAttributes::default()
            };
            let opened = attributes.open(0, group.first().map(|leader| leader.number))?;
            group.push(Descriptor::out_of_the_way(&opened)?);
        }
        if let Some(leader) = group.first() {
            // SAFETY: the request takes no pointer.
            unsafe { libc::syscall(libc::SYS_ioctl, leader.number, ENABLE, 0) };
        }
        Ok(Self(group))
    }

    /// Nothing if the program has closed a descriptor, or the processor has no room for the group.
    /// Its gaps are the time for which the thread ran without it.
    pub(super) fn read(&self) -> Option<Reading> {
        let Some(leader) = self.0.first() else {
            return Some(Reading::default());
        };
        let mut words = [0_u64; 3 + MAX_COUNTERS];
        let bytes = 8 * (3 + self.0.len().min(MAX_COUNTERS));
        // SAFETY: `words` has room for that many bytes. Unlike `read`, this cannot be cancelled.
        let read =
            || unsafe { libc::syscall(libc::SYS_read, leader.number, words.as_mut_ptr(), bytes) };
        if leader.is_ours().then(read)? != bytes as libc::c_long {
            return None;
        }
        let [_, enabled_ns, running_ns, values @ ..] = words;
        Some(Reading {
            gaps: enabled_ns.wrapping_sub(running_ns),
            values: values.into_iter().take(self.0.len()).collect(),
        })
    }
}

#[derive(Debug)]
struct Descriptor {
    number: RawFd,
    /// No other event on this machine has it.
    event_id: u64,
}

impl Descriptor {
    /// A copy in the last quarter of the numbers that the process may use, which is all that
    /// counters ever take of them.
    fn out_of_the_way(opened: &OwnedFd) -> io::Result<Self> {
        /// The kernel's table is as long as the highest number, and each fork copies it.
        const HIGH_ENOUGH: libc::rlim_t = 12 << 10;
        let mut limit = libc::rlimit {
            rlim_cur: 0,
            rlim_max: 0,
        };
        let event_id = event_id(opened.as_raw_fd()).ok_or_else(io::Error::last_os_error)?;
        // SAFETY: `limit` is a valid place to write to, and the other call takes no pointer.
        let number = unsafe {
            libc::getrlimit(libc::RLIMIT_NOFILE, &raw mut limit);
            let lowest = (limit.rlim_cur / 4 * 3).clamp(3, HIGH_ENOUGH) as c_int;
            libc::fcntl(opened.as_raw_fd(), libc::F_DUPFD_CLOEXEC, lowest)
        };
        match number {
            ..0 => Err(io::Error::last_os_error()),
            _ => Ok(Self { number, event_id }),
        }
    }

    fn is_ours(&self) -> bool {
        event_id(self.number) == Some(self.event_id)
    }
}

impl Drop for Descriptor {
    fn drop(&mut self) {
        if self.is_ours() {
            // SAFETY: it is still the descriptor that we opened.
            unsafe { libc::close(self.number) };
        }
    }
}

/// Any other kind of file refuses the request.
fn event_id(descriptor: RawFd) -> Option<u64> {
    const GET_ID: libc::c_ulong = 0x8008_2407;
    let mut id = 0_u64;
    // SAFETY: the request writes eight bytes, as its number says.
    (unsafe { libc::syscall(libc::SYS_ioctl, descriptor, GET_ID, &raw mut id) } == 0).then_some(id)
}
