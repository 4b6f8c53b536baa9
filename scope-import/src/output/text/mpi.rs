//! The MPI part of `inspect`.

use std::cmp::Reverse;

use scope_trace::table::Align::{Left, Right};
use scope_trace::table::Table;
use scope_trace::table::units::{bytes, count, counted, duration, percent};

use crate::analysis::mpi::{MpiUse, RankTime, Traffic, Wait};
use crate::analysis::numbers::View;
use crate::analysis::sites::Site;
use crate::output::mpi::{self, Sheet};
use crate::run::Run;

/// Unless `--top` asks for another number. The JSON has every row.
const MOST_ROWS: usize = 8;

pub(super) fn section(run: &Run, analysis: &MpiUse, sites: &[Site], view: &View) -> String {
    let is_shown = |name: &String| run.region_named(name).is_some_and(|r| run.shows(r));
    let shown = (analysis.waits.iter()).filter(|wait| wait.path.last().is_some_and(is_shown));
    let most = view.top.unwrap_or(MOST_ROWS);
    let caveats = mpi::caveats(run, analysis).into_iter();
    let large =
        sites.partition_point(|it| view.min_share.is_none_or(|least| it.time.share >= least));
    let parts = [
        overview(run, analysis),
        sheet(mpi::split(analysis)),
        sheet(mpi::sites(run, sites, most.min(large))),
        waits(&shown.collect::<Vec<_>>(), view),
        sheet(mpi::causes(run, analysis, most)),
        sheet(mpi::critical_path(run, analysis, most)),
        sheet(mpi::volumes(run, analysis, most)),
        sheet(mpi::sizes(analysis)),
        traffic(&analysis.traffic, view),
        caveats.map(|caveat| caveat + "\n").collect(),
    ];
    let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    parts.join("\n")
}

fn sheet(sheet: Option<Sheet>) -> String {
    let Some(sheet) = sheet else {
        return String::new();
    };
    let columns = sheet.columns.iter();
    let mut table =
        Table::new(columns.map(|&(name, is_figure)| (name, if is_figure { Right } else { Left })));
    sheet.rows.iter().for_each(|row| table.row(row));
    let more = sheet.more.map(|more| more + "; --json lists all\n");
    format!(
        "{}: {}\n{table}{}",
        sheet.title,
        sheet.hint,
        more.unwrap_or_default()
    )
}

fn overview(run: &Run, analysis: &MpiUse) -> String {
    let fraction = |value| percent(value, 1.0);
    let base = mpi::base(run, analysis);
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
        ".\nParallel efficiency {} = load balance {} x communication efficiency {}{}\n",
        fraction(efficiency.parallel),
        fraction(efficiency.load_balance),
        fraction(efficiency.communication),
        mpi::efficiency_scope(analysis)
            .map(|it| format!(", {it}"))
            .unwrap_or_default(),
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
        ("waits for", Left),
        ("root cause", Left),
        ("call path", Left),
    ]);
    let large = waits
        .iter()
        .filter(|it| view.min_share.is_none_or(|least| it.share >= least));
    let shown = Vec::from_iter(large.take(view.top.unwrap_or(MOST_ROWS)));
    for wait in &shown {
        let part = percent(wait.caused_part(), 1.0);
        table.row([
            wait.kind.label().to_owned(),
            duration(wait.row_wait_ns as f64),
            percent(wait.share, 1.0),
            count(wait.calls),
            format!("rank {} ({part})", wait.caused_by),
            format!(
                "rank {} ({})",
                wait.root_rank,
                percent(wait.root_part(), 1.0)
            ),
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
        "Point-to-point traffic\n{table}{}",
        more(traffic.len() - largest.len(), "smaller pair")
    )
}

fn more(rows: usize, noun: &str) -> String {
    match rows {
        0 => String::new(),
        left => format!("and {}; --json lists all\n", counted(left as u64, noun)),
    }
}
