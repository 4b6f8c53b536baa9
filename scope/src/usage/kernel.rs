//! What `/proc` and the scheduler say of this process and its threads.

use std::io::Read;
use std::{fs, io, mem};

use super::clocks::{Tid, ask, this_thread};
use crate::helper;

/// The ids of all threads, in order.
pub(crate) fn threads() -> io::Result<Vec<Tid>> {
    let names = fs::read_dir("/proc/self/task")?
        .flatten()
        .map(|entry| entry.file_name());
    let mut tids = Vec::from_iter(names.filter_map(|name| name.to_str()?.parse().ok()));
    tids.sort_unstable();
    Ok(tids)
}

/// The calling thread's `getrusage`.
pub(crate) fn own_usage() -> Option<libc::rusage> {
    // SAFETY: an `rusage` is plain integers, and a valid place for the call to write to.
    unsafe {
        let mut usage = mem::zeroed();
        (libc::getrusage(libc::RUSAGE_THREAD, &raw mut usage) == 0).then_some(usage)
    }
}

/// How a thread has been kept from running, since it began.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Waits {
    pub(super) queued_ns: i64,
    pub(super) preemptions: u64,
}

impl Waits {
    /// Nothing once the thread has ended.
    pub(super) fn of(tid: Tid) -> Option<Self> {
        let preemptions = match tid == this_thread() {
            true => own_usage()?.ru_nivcsw as u64,
            false => status(tid, "nonvoluntary_ctxt_switches:")?,
        };
        Some(Self {
            queued_ns: queued_ns(tid).unwrap_or(0),
            preemptions,
        })
    }
}

/// The time that a thread has spent on a run queue, if the kernel keeps count.
pub(super) fn queued_ns(tid: Tid) -> Option<i64> {
    let text = task_file(tid, "schedstat")?;
    let mut numbers = text.split_whitespace().skip(1).map(|it| it.parse().ok());
    let (queued_ns, turns) = (numbers.next()??, numbers.next()??);
    // A kernel that does not count says that the thread has never run.
    (turns > 0).then_some(queued_ns)
}

/// How long a thread has lived at the least, unless it is a helper of ours.
pub(super) fn age_ns(tid: Tid) -> Option<i64> {
    /// `/proc` counts in these, whatever the kernel's own tick.
    const TICK_NS: i64 = 10_000_000;
    /// Among the fields that follow the name.
    const START_TIME: usize = 19;
    let text = task_file(tid, "stat")?;
    let (name, fields) = text.split_once('(')?.1.rsplit_once(')')?;
    if name.starts_with(helper::PREFIX) && tid != this_thread() && !is_named_like_process(name) {
        return None;
    }
    let ticks: i64 = fields.split_whitespace().nth(START_TIME)?.parse().ok()?;
    Some(ask(libc::clock_gettime, libc::CLOCK_BOOTTIME)? - (ticks + 1) * TICK_NS)
}

fn is_named_like_process(name: &str) -> bool {
    thread_name(std::process::id() as Tid).is_some_and(|own| own == name)
}

/// Unlike that of `getrusage`, this owes nothing to the program that started the process.
pub(super) fn peak_memory_bytes() -> Option<u64> {
    Some(status(this_thread(), "VmHWM:")? << 10)
}

/// The CPUs that a thread may run on, in order.
pub(super) fn allowed_cpus(tid: Tid) -> Vec<u32> {
    /// Linux can be built for 8,192.
    const WORDS: usize = 128;
    let mut mask = [0_u64; WORDS];
    // SAFETY: the call writes at most the given number of bytes to `mask`.
    unsafe { libc::sched_getaffinity(tid, size_of_val(&mask), mask.as_mut_ptr().cast()) };
    let words = (0..).zip(mask).filter(|&(_, word)| word != 0);
    let cpus = words.flat_map(|(index, word)| {
        let bits = (0..u64::BITS).filter(move |bit| word >> bit & 1 == 1);
        bits.map(move |bit| index * u64::BITS + bit)
    });
    cpus.collect()
}

/// The whole CPUs that the control group grants, if they are fewer than this thread may run on.
pub(super) fn cpu_quota() -> Option<u32> {
    let granted = std::thread::available_parallelism().ok()?.get();
    (granted < allowed_cpus(this_thread()).len()).then_some(granted as u32)
}

/// The number in one line of a thread's status.
fn status(tid: Tid, name: &str) -> Option<u64> {
    let text = task_file(tid, "status")?;
    let value = status_field(&text, name)?;
    value.split_whitespace().next()?.parse().ok()
}

/// What follows `name` in the text of a thread's status.
pub(crate) fn status_field<'a>(status: &'a str, name: &str) -> Option<&'a str> {
    status
        .lines()
        .find_map(|line| Some(line.strip_prefix(name)?.trim()))
}

/// The first 15 bytes of a thread's name. One that was given none has its creator's.
pub(crate) fn thread_name(tid: Tid) -> Option<String> {
    Some(task_file(tid, "comm")?.trim_ascii_end().to_owned())
}

/// One of the files in a thread's directory of `/proc`. Nothing once the thread has ended.
pub(crate) fn task_file(tid: Tid, file: &str) -> Option<String> {
    let mut bytes = Vec::with_capacity(4096);
    let file = fs::File::open(format!("/proc/self/task/{tid}/{file}")).ok()?;
    // Without `take`, the standard library first asks for a size, which these files lack.
    file.take(u64::MAX).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
