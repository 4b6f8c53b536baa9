//! The rule about a region that runs while the other threads have nothing to do.

use scope::analysis::table::units::{counted, duration, percent};
use scope::analysis::{Open, Visitor};

use super::finding::{Finding, Rule};
use super::subject::Subject;
use crate::error::Result;
use crate::mpi::is_mpi;
use crate::run::Rank;

/// A region is reported when it runs alone for this part of its rank's time.
const SERIAL_SHARE: f64 = 0.10;
/// Threads that together work less than this part of the time are helpers, not idle workers.
const WORKER_SHARE: f64 = 0.05;
const MOST_BINS: u64 = 1 << 20;

/// Looks at the first of the ranks with the most threads, as ranks mostly run the same code.
pub fn serial_region(subject: &Subject) -> Result<Option<Finding>> {
    let ranks = subject.run.ranks().iter().enumerate().rev();
    let Some((index, rank)) = ranks.max_by_key(|(_, rank)| rank.threads.len()) else {
        return Ok(None);
    };
    let Some(main) = rank.main_thread().filter(|_| !rank.is_summary()) else {
        return Ok(None);
    };
    let is_worker = |&thread: &usize| {
        thread != main
            && rank.threads[thread].task.is_none()
            && rank.threads[thread].call_count() > 0
    };
    let workers = Vec::from_iter((0..rank.threads.len()).filter(is_worker));
    let shares = workers
        .iter()
        .flat_map(|&thread| &subject.profile.ranks[index].threads[thread]);
    let worked: f64 = shares.map(|(_, stats)| stats.exclusive_ns as f64).sum();
    let whole = rank.span().end.abs_diff(rank.span().start) as f64;
    if worked <= WORKER_SHARE * whole {
        return Ok(None);
    }

    let mut alone = Alone {
        idle: Idle::of(rank, &workers)?,
        by_region: vec![0; subject.run.regions().len()],
    };
    rank.walk(main, &mut alone)?;
    let candidates = subject
        .regions
        .iter()
        .filter(|(region, _)| !is_mpi(subject.run.name(*region)));
    let times = candidates.map(|&(region, _)| (alone.by_region[region as usize], region));
    let Some((time, region)) = times
        .max()
        .filter(|&(time, _)| time as f64 >= SERIAL_SHARE * whole)
    else {
        return Ok(None);
    };
    let headline = format!(
        "{} runs on one thread for {} of the run, while the others idle.",
        subject.quoted(region),
        percent(time as f64, whole),
    );
    let evidence = format!(
        "For {} of its own time{}, {} recorded no work. That is serial code, the cost of \
         waking and joining threads, or threaded code that enters no region.",
        duration(time as f64),
        subject.on_rank(rank.id),
        counted(workers.len() as u64, "other thread"),
    );
    Ok(Some(Finding {
        rank: Some(rank.id),
        ..subject.finding(Rule::Serial, Some(region), headline, evidence)
    }))
}

/// When no worker was in a call. Time is cut into bins, and a bin that any call touches is busy,
/// so memory is bounded and idle time is never overstated.
struct Idle {
    start: i64,
    /// A bin is 2 to this power nanoseconds.
    shift: u32,
    /// The number of idle bins before each bin.
    before: Vec<u32>,
}

impl Idle {
    fn of(rank: &Rank, workers: &[usize]) -> Result<Self> {
        let span = rank.span();
        let length = span.end.abs_diff(span.start);
        let bins = rank
            .call_count()
            .saturating_mul(256)
            .clamp(1 << 14, MOST_BINS);
        let shift = (length / bins + 1).next_power_of_two().ilog2();
        let bin =
            |time: i64| (time.clamp(span.start, span.end).abs_diff(span.start) >> shift) as usize;
        // How many more calls touch each bin than the one before.
        let mut changes = vec![0_i64; bin(span.end) + 2];
        for &thread in workers {
            let mut calls = rank.calls(thread)?;
            while let Some(block) = calls.next_block()? {
                for call in block {
                    changes[bin(call.start)] += 1;
                    changes[bin(call.end) + 1] -= 1;
                }
            }
        }
        let (mut open, mut idle) = (0, 0);
        let before = changes.iter().map(|change| {
            let before = idle;
            open += change;
            idle += u32::from(open == 0);
            before
        });
        Ok(Self {
            start: span.start,
            shift,
            before: before.collect(),
        })
    }

    /// The idle time from the start until `time`.
    fn until(&self, time: i64) -> u64 {
        let elapsed = time.max(self.start).abs_diff(self.start);
        let bin = ((elapsed >> self.shift) as usize).min(self.before.len() - 2);
        let is_idle = self.before[bin + 1] > self.before[bin];
        let into_bin = elapsed - ((bin as u64) << self.shift);
        (u64::from(self.before[bin]) << self.shift) + if is_idle { into_bin } else { 0 }
    }
}

/// Adds up the own time that each region has while the workers idle.
struct Alone {
    idle: Idle,
    by_region: Vec<u64>,
}

impl Visitor for Alone {
    fn ran(&mut self, call: &Open, from: i64, to: i64) {
        self.by_region[call.region as usize] +=
            self.idle.until(to).saturating_sub(self.idle.until(from));
    }
}
