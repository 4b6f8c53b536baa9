//! The sentences and tables about OpenMP, which `inspect` and the report share.

use std::cmp::Reverse;

use scope_trace::ids::RegionId;
use scope_trace::table::units::{counted, duration, mean_count, percent};

use crate::analysis::findings::shown;
use crate::analysis::mpi::Efficiency;
use crate::analysis::numbers::Numbers;
use crate::analysis::openmp::{Member, OpenMpUse};

/// A table whose first column names something, and whose others are figures.
pub(super) struct Listing {
    /// The report's caption, and the line under it.
    pub title: &'static str,
    pub meaning: &'static str,
    pub heads: &'static [&'static str],
    pub rows: Vec<Line>,
    /// Says how many rows are left out, if any are.
    pub rest: Option<String>,
}

pub(super) struct Line {
    /// The region that the first cell names.
    pub region: Option<RegionId>,
    pub cells: Vec<String>,
}

fn share(fraction: f64) -> String {
    percent(fraction, 1.0)
}

pub(super) fn overview(numbers: &Numbers, analysis: &OpenMpUse) -> String {
    let threads = counted(analysis.threads as u64, "thread");
    let per_rank = if numbers.run.ranks().len() > 1 {
        " per rank"
    } else {
        ""
    };
    let mut text = format!(
        "OpenMP runs up to {threads}{per_rank}. {} of {} is serial: in no parallel region{}.\n\
         In parallel regions the load balance is {}, and the mean thread waits {} of the time.\n",
        share(analysis.serial_share()),
        analysis.base(),
        if analysis.has_mpi {
            " and no MPI call"
        } else {
            ""
        },
        share(analysis.load_balance()),
        share(analysis.wait_share()),
    );
    if !analysis.is_by_execution {
        text += "Without every single call, balance is judged by each thread's total in a region. \
                 That misses a load that moves between threads.\n";
    }
    text
}

/// The tables, each with at most `most` rows.
pub(super) fn listings(numbers: &Numbers, analysis: &OpenMpUse, most: usize) -> Vec<Listing> {
    let all = [
        efficiencies(analysis),
        regions(numbers, analysis, most),
        loops(numbers, analysis, most),
        members(numbers, analysis, most),
    ];
    all.into_iter().filter(|it| !it.rows.is_empty()).collect()
}

fn listing(
    (title, meaning): (&'static str, &'static str),
    heads: &'static [&'static str],
    mut rows: impl Iterator<Item = Line>,
    most: usize,
    noun: &str,
) -> Listing {
    let shown = rows.by_ref().take(most).collect();
    let left = rows.count() as u64;
    Listing {
        title,
        meaning,
        heads,
        rows: shown,
        rest: (left > 0).then(|| format!("and {}", counted(left, noun))),
    }
}

fn efficiencies(analysis: &OpenMpUse) -> Listing {
    let line = |(name, it): (&str, Efficiency)| Line {
        region: None,
        cells: [name.to_owned()]
            .into_iter()
            .chain([it.parallel, it.load_balance, it.communication].map(share))
            .collect(),
    };
    let rows = match analysis.mpi {
        Some(mpi) => vec![
            ("hybrid", analysis.hybrid),
            ("MPI", mpi),
            ("OpenMP", analysis.openmp),
        ],
        None if analysis.has_mpi => vec![("hybrid", analysis.hybrid)],
        None => vec![("OpenMP", analysis.openmp)],
    };
    Listing {
        title: "Efficiency",
        meaning: "Parallel efficiency is the part of all threads' time that is work",
        heads: &[
            "POP efficiency",
            "parallel",
            "load balance",
            "communication",
        ],
        rows: rows.into_iter().map(line).collect(),
        rest: None,
    }
}

fn regions(numbers: &Numbers, analysis: &OpenMpUse, most: usize) -> Listing {
    let regions = analysis.regions.iter();
    let rows = regions
        .filter(|it| numbers.run.shows(it.region))
        .map(|it| Line {
            region: Some(it.region),
            cells: vec![
                shown(numbers.run.name_of(it.region)),
                mean_count(it.calls),
                it.threads.to_string(),
                duration(it.time_ns),
                share(numbers.share(it.time_ns)),
                duration(it.work.mean_ns),
                duration(it.wait_ns()),
                share(it.work.ratio()),
            ],
        });
    #[rustfmt::skip]
    let heads = &[
        "parallel region", "calls", "threads", "time", "of the run", "work", "wait", "load balance",
    ];
    let meaning = "From fork to join. Work and wait are those of the mean thread";
    listing(
        ("Parallel regions", meaning),
        heads,
        rows,
        most,
        "shorter region",
    )
}

fn loops(numbers: &Numbers, analysis: &OpenMpUse, most: usize) -> Listing {
    let loops = analysis.loops.iter();
    let is_shown = |region| numbers.run.shows(region);
    // What costs less than this is mostly the barrier itself.
    let matters = |lost_ns| numbers.share(lost_ns) >= 0.001;
    let loops = loops.filter(|it| is_shown(it.parallel) && matters(it.work.lost_ns()));
    let rows = loops.map(|it| Line {
        region: Some(it.end),
        cells: vec![
            shown(numbers.run.name_of(it.end)),
            mean_count(it.calls),
            duration(it.work.mean_ns),
            duration(it.work.slowest_ns),
            share(it.work.ratio()),
            duration(it.work.lost_ns()),
            share(numbers.share(it.work.lost_ns())),
        ],
    });
    #[rustfmt::skip]
    let heads = &[
        "uneven work that ends with", "calls", "mean", "slowest", "load balance", "lost",
        "of the run",
    ];
    let meaning = "The work between two barriers. What is lost, an even split would save";
    listing(("Uneven loops", meaning), heads, rows, most, "smaller one")
}

/// If not all fit, those that wait the most and the least stand for the others.
fn members(numbers: &Numbers, analysis: &OpenMpUse, most: usize) -> Listing {
    let waited = |it: &Member| it.inner_wait_ns.saturating_add(it.closing_wait_ns);
    let mut members = analysis.members.clone();
    if members.len() > most {
        members.sort_by_key(|it| Reverse(waited(it)));
        members[most.div_ceil(2)..].rotate_right(most / 2);
    }
    let rows = members.iter().filter_map(|it| {
        let thread = shown(&numbers.run.find_rank(it.rank)?.thread_label(it.thread));
        let name = match numbers.run.ranks() {
            [_] => thread,
            _ => format!("rank {}, {thread}", it.rank),
        };
        let times = [it.work_ns, it.inner_wait_ns, it.closing_wait_ns];
        let waits = percent(waited(it) as f64, waited(it) as f64 + it.work_ns as f64);
        let times = times.map(|ns| duration(ns as f64));
        Some(Line {
            region: None,
            cells: [name].into_iter().chain(times).chain([waits]).collect(),
        })
    });
    let heads = &[
        "in parallel regions",
        "work",
        "wait inside",
        "wait at fork and join",
        "waiting",
    ];
    let meaning = "The thread that waits least holds the others up";
    listing(("Threads", meaning), heads, rows, most, "more thread")
}
