//! The rule about a main thread that sleeps until threads that adopted no parent are done.
//!
//! The kernel tells for how long a thread was awake, though not in which region. So a region is
//! taken for a wait only if it would mostly be sleep even with all of that time inside it.

use scope_trace::ids::{RegionId, ThreadId};
use scope_trace::side::ThreadTimes;
use scope_trace::table::units::{duration, percent};

use super::finding::{Finding, MOST, Rule};
use super::subject::Subject;
use crate::analysis::idle::Alone;
use crate::analysis::mpi::is_mpi;
use crate::analysis::numbers::Row;
use crate::analysis::scheduling;

const WAITING: Rule = Rule {
    name: "waiting",
    label: "Waiting",
    section: "tree",
    advice: "",
};

/// A wait is reported from this part of the run.
const WAITING_SHARE: f64 = 0.10;
/// Other threads that work for less than this part of a sleep are not what it waits for.
const WORK_SHARE: f64 = 0.02;

/// The regions in which the main threads wait for others, the longest first.
pub struct Asleep<'a> {
    rows: Vec<&'a Row>,
    /// For how long a main thread ran or was ready to, in the whole run.
    awake_ns: f64,
}

impl<'a> Asleep<'a> {
    pub fn of(subject: &'a Subject, alone: Option<&Alone>) -> Self {
        let Some(ranks) = accounts(subject) else {
            return Self {
                rows: Vec::new(),
                awake_ns: 0.0,
            };
        };
        let per_rank = |sum: f64| sum / ranks.len() as f64;
        let awake_ns = per_rank(ranks.iter().map(|it| it.main_awake_ns).sum());
        let is_main_threads_alone = |row: &Row| {
            subject.numbers.teams[row.own.team].is_main
                && row.own.crew == 0
                && row.own.thread_ns.round() <= row.own.ns.round()
        };
        let others_work_meanwhile = |row: &Row| {
            // What does not fit into the rest of the run has to lie inside the region.
            let rest_ns = subject.numbers.run_ns as f64 - row.own.ns;
            let others = ranks.iter().flat_map(|it| &it.others_busy_ns);
            let inside_ns = per_rank(others.map(|ns| (ns - rest_ns).max(0.0)).sum());
            let watched = alone.filter(|_| ranks.len() == 1);
            inside_ns >= awake_ns.max(WORK_SHARE * row.own.ns)
                || watched
                    .is_some_and(|it| 2.0 * (it.by_region[row.key.index()] as f64) < row.own.ns)
        };
        let rows = (subject.regions.iter())
            .take_while(|row| row.own.share > 0.0 && awake_ns <= (1.0 - MOST) * row.own.ns)
            .filter(|row| !is_mpi(subject.run.name_of(row.key)) && !subject.is_wait(row.key))
            .filter(|row| is_main_threads_alone(row) && others_work_meanwhile(row));
        Self {
            rows: rows.collect(),
            awake_ns,
        }
    }

    pub fn has(&self, region: RegionId) -> bool {
        self.rows.iter().any(|row| row.key == region)
    }

    pub fn finding(&self, subject: &Subject) -> Option<Finding> {
        let row = (self.rows.first()).filter(|row| row.own.share >= WAITING_SHARE)?;
        let headline = format!(
            "The main thread sleeps in {} while other threads work, so its {} of the run is no hotspot.",
            subject.quoted(row.key),
            percent(row.own.share, 1.0),
        );
        let evidence = format!(
            "Its own time is {}{}, and that thread was awake for {} in all. To see their work \
             inside it, have the others adopt a parent, or ask for --threads nested.",
            duration(row.own.ns),
            subject.per_rank(),
            duration(self.awake_ns),
        );
        Some(subject.finding(WAITING, Some(row.key), headline, evidence))
    }
}

struct Account {
    main_awake_ns: f64,
    /// For how long each of the other threads was awake or in a region, whichever is more.
    others_busy_ns: Vec<f64>,
}

/// One for each rank, unless one of them cannot tell when its main thread slept.
fn accounts(subject: &Subject) -> Option<Vec<Account>> {
    let Subject { run, profile, .. } = subject;
    if scheduling::ignores_window(run) || scheduling::loads(run).count() < run.ranks().len() {
        return None;
    }
    let awake_ns = |times: &ThreadTimes| times.cpu_ns as f64 + times.queued_ns as f64;
    let ranks = run.ranks().iter().zip(&profile.ranks);
    let accounts = ranks.map(|(rank, of_rank)| {
        let main = (rank.main_thread()).filter(|_| scheduling::has_queue_times(rank))?;
        let recorded_ns = |thread: ThreadId| {
            let calls = of_rank.threads[thread.index()].iter();
            calls.map(|(_, stats)| stats.exclusive_ns as f64).sum()
        };
        let threads = scheduling::threads(rank);
        let others = threads.iter().filter(|it| it.0 != Some(main));
        let busy_ns = others.map(|(id, times)| awake_ns(times).max(id.map_or(0.0, recorded_ns)));
        Some(Account {
            main_awake_ns: awake_ns(&threads.iter().find(|it| it.0 == Some(main))?.1),
            others_busy_ns: busy_ns.collect(),
        })
    });
    accounts.collect()
}
