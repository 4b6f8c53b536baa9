//! Where the time of each thread went, by the kernel's account.

use scope_trace::table::Align::{Left, Right};
use scope_trace::table::Table;
use scope_trace::table::units::{count, duration};

use super::columns::left_out;
use crate::analysis::numbers::View;
use crate::analysis::scheduling::{self, asleep_ns, has_queue_times};
use crate::run::Run;

/// Without `--top`, so many of the threads that wanted a CPU the longest are listed.
const MOST_THREADS: usize = 64;

pub(super) fn section(run: &Run, view: &View) -> String {
    let ranks = run.ranks().iter().filter(|rank| rank.usage.is_some());
    let threads = ranks.flat_map(|rank| {
        scheduling::threads(rank)
            .into_iter()
            .map(move |it| (rank, it))
    });
    let mut threads = Vec::from_iter(threads);
    let all = threads.len();
    if all == 0 {
        return String::new();
    }
    threads.sort_by_key(|(_, (_, it))| std::cmp::Reverse(it.cpu_ns.saturating_add(it.queued_ns)));
    threads.truncate(view.top.unwrap_or(MOST_THREADS));

    let figures = [
        "rank",
        "CPU time",
        "waiting for a CPU",
        "asleep",
        "preemptions",
    ];
    let mut table = Table::new(
        [("thread", Left)]
            .into_iter()
            .chain(figures.map(|it| (it, Right))),
    );
    for &(rank, (id, times)) in &threads {
        let if_known = |ns: i64| match has_queue_times(rank) {
            true => duration(ns as f64),
            false => "-".to_owned(),
        };
        table.row([
            id.map_or(format!("id {}, with no calls", times.thread), |id| {
                rank.thread_label(id)
            }),
            rank.id.to_string(),
            duration(times.cpu_ns as f64),
            if_known(times.queued_ns),
            if_known(asleep_ns(&times)),
            count(times.preemptions),
        ]);
    }
    let caption = match scheduling::ignores_window(run) {
        true => "threads, in the whole run",
        false => "threads",
    };
    format!("{caption}\n{table}{}", left_out(Some(all), threads.len()))
}
