//! The MPI part of `inspect`.

use std::cmp::Reverse;

use scope_trace::table::Align::{Left, Right};
use scope_trace::table::Table;
use scope_trace::table::units::{bytes, count, counted, duration, percent};

use crate::analysis::mpi::{MpiUse, RankTime, Traffic, Wait, WaitKind};
use crate::analysis::numbers::View;
use crate::run::Run;

/// Unless `--top` asks for another number. The JSON has every row.
const MOST_ROWS: usize = 16;

pub(super) fn section(run: &Run, analysis: &MpiUse, view: &View) -> String {
    let is_shown = |name: &String| run.region_named(name).is_some_and(|r| run.shows(r));
    let shown = (analysis.waits.iter()).filter(|wait| wait.path.last().is_some_and(is_shown));
    let parts = [
        overview(run, analysis),
        waits(&shown.collect::<Vec<_>>(), view),
        traffic(&analysis.traffic, view),
        caveats(run, analysis),
    ];
    let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    parts.join("\n")
}

fn overview(run: &Run, analysis: &MpiUse) -> String {
    let fraction = |value| percent(value, 1.0);
    let base = match run.window() {
        Some(_) => "the ranks' time in the window, less MPI_Init and MPI_Finalize",
        None => "the time between MPI_Init and MPI_Finalize",
    };
    let mut text = format!("MPI takes {} of {base}", fraction(analysis.share()));
    let share = |time: &RankTime| time.mpi_ns as f64 / time.run_ns.max(1) as f64;
    let mut ranks = analysis.ranks.clone();
    ranks.sort_by(|a, b| share(a).total_cmp(&share(b)));
    if let [least, .., most] = &ranks[..] {
        let [least, most] =
            [least, most].map(|r| format!("{} on rank {}", fraction(share(r)), r.rank));
        text += &format!(", from {least} to {most}");
    }
    let efficiency = analysis.efficiency();
    text + &format!(
        ".\nParallel efficiency {} = load balance {} x communication efficiency {}\n",
        fraction(efficiency.parallel),
        fraction(efficiency.load_balance),
        fraction(efficiency.communication),
    )
}

fn waits(waits: &[&Wait], view: &View) -> String {
    if waits.is_empty() {
        return String::new();
    }
    let mut table = Table::new([
        ("wait", Left),
        ("time", Right),
        ("of the run", Right),
        ("all calls", Right),
        ("largest cause", Left),
        ("call path", Left),
    ]);
    let large = waits
        .iter()
        .filter(|it| view.min_share.is_none_or(|least| it.share >= least));
    let shown = Vec::from_iter(large.take(view.top.unwrap_or(MOST_ROWS)));
    for wait in &shown {
        let kind = match wait.kind {
            WaitKind::LateSender => "late sender",
            WaitKind::Collective => "collective",
        };
        let part = percent(wait.caused_part(), 1.0);
        table.row([
            kind.to_owned(),
            duration(wait.row_wait_ns as f64),
            percent(wait.share, 1.0),
            count(wait.calls),
            format!("rank {} ({part})", wait.caused_by),
            wait.path.join(" > "),
        ]);
    }
    format!("{table}{}", more(waits.len() - shown.len(), "shorter wait"))
}

fn traffic(traffic: &[Traffic], view: &View) -> String {
    if traffic.is_empty() {
        return String::new();
    }
    let mut largest: Vec<_> = traffic.iter().collect();
    largest.sort_by_key(|pair| Reverse((pair.bytes, pair.count)));
    let mut table = Table::new(["from", "to", "messages", "bytes"].map(|name| (name, Right)));
    largest.truncate(view.top.unwrap_or(MOST_ROWS));
    for pair in &largest {
        table.row([
            pair.from.to_string(),
            pair.to.to_string(),
            count(pair.count),
            bytes(pair.bytes as f64),
        ]);
    }
    format!(
        "{table}{}",
        more(traffic.len() - largest.len(), "smaller pair")
    )
}

fn more(rows: usize, noun: &str) -> String {
    match rows {
        0 => String::new(),
        left => format!("and {}; --json lists all\n", counted(left as u64, noun)),
    }
}

fn caveats(run: &Run, analysis: &MpiUse) -> String {
    let mut text = String::new();
    if run.is_summary() {
        text += "A summary has no single messages, so its waits cannot be explained.\n";
    }
    if analysis.clock_uncertainty_ns > 0 {
        let uncertainty = duration(analysis.clock_uncertainty_ns as f64);
        text += &format!("The ranks' clocks are aligned to within {uncertainty}.\n");
    }
    if analysis.unmatched > 0 {
        let messages = counted(analysis.unmatched, "message");
        text += &format!("Only one side of {messages} was recorded, so some waits may be off.\n");
    }
    if analysis.arrived_early > 0 {
        let messages = counted(analysis.arrived_early, "message");
        text += &format!(
            "{messages} seemed to arrive before being sent: the clocks drifted apart, or the \
             ranks did not record the same period.\n"
        );
    }
    text
}
