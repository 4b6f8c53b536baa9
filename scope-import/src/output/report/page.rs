//! Puts the data, the script and the style into one HTML file.

use std::io::{self, Write};

use askama::Template;
use scope_trace::table::plain;
use scope_trace::table::units::{count, duration};

use super::data::Report;
use super::sections::{Section, sections};
use super::source::Root;
use super::words::typeset;
use crate::analysis::findings::shown;
use crate::error::Result;
use crate::output::{narrowing, usage};
use crate::run::{Run, rank_list};

const MOST_WARNINGS: usize = 20;
const MOST_FACTS: usize = 60;

macro_rules! files {
    ($directory:literal: $($name:literal),* $(,)?) => {
        [$(include_str!(concat!("../../../page/", $directory, "/", $name))),*]
    };
}

const STYLES: &[&str] = &files!("style": "theme.css", "layout.css", "charts.css", "source.css", "samples.css", "changes.css", "tree.css", "overview.css");

/// Each after those that it imports.
const MODULES: &[&str] = &files!("script":
    "dom.js", "format.js", "report.js", "labels.js", "theme.js", "address.js", "nodes.js", "names.js", "selection.js", "samples.js",
    "sites.js", "more.js", "boxes.js",
    "subjects.js", "marks.js", "chart.js", "heatmap.js", "tree.js", "flame.js", "blocks.js", "lanes.js",
    "shares.js", "inks.js", "rulers.js", "paint.js", "hits.js", "gestures.js", "viewport.js", "timeline.js", "steps.js",
    "durations.js", "balance.js", "changes.js", "costs.js", "gutter.js", "source.js", "files.js",
    "differential.js", "scaling.js", "runs.js", "function.js",
    "sheets.js", "mentions.js", "waiting.js", "panel.js", "breakdown.js", "findings.js", "overview.js", "hot.js", "waits.js", "causes.js", "traffic.js",
    "mpi.js", "openmp.js", "main.js",
);

#[derive(Template)]
#[template(path = "report.html")]
struct Page {
    title: String,
    figures: Vec<(&'static str, String)>,
    /// The options that left a part of the run out.
    narrowing: String,
    warnings: Vec<String>,
    sections: Vec<Section>,
    facts: Vec<(String, String)>,
    style: String,
    script: String,
    data: String,
}

/// Writes the page of a report on `run`, with the warnings of the `earlier` runs too.
pub fn write(
    out: &mut dyn Write,
    report: &Report,
    run: &Run,
    earlier: &[Run],
    root: &Root,
) -> Result<()> {
    let threads = run
        .ranks()
        .iter()
        .map(|rank| rank.threads.len())
        .sum::<usize>();
    let mut figures = vec![
        ("Wall time", typeset(&duration(report.wall as f64))),
        ("Ranks", count(report.ranks as u64)),
    ];
    let title = program(run).unwrap_or(run.label());
    figures.extend((title != run.label()).then(|| ("Run", shown(run.label()))));
    figures.extend(run.ending().map(|ending| ("Ended", ending)));
    figures.extend(
        run.window()
            .map(|window| ("Window", typeset(&shown(window)))),
    );
    figures.extend((threads > report.ranks).then(|| ("Threads", count(threads as u64))));
    if report.samples.is_none() || run.call_count() > 0 {
        figures.push(("Regions", count(run.recorded_regions().len() as u64)));
        figures.push(("Calls", count(run.call_count())));
    }
    figures.extend(report.samples.iter().map(|it| ("Samples", count(it.count))));

    let warnings = [run].into_iter().chain(earlier).flat_map(|run| {
        let prefix = if earlier.is_empty() {
            String::new()
        } else {
            format!("{}: ", run.label())
        };
        let part = run.early_ending().filter(|_| run.was_cut_short());
        let part = part.map(|ending| format!("this is only a part of the run ({ending})"));
        part.into_iter()
            .chain(run.warnings())
            .map(move |warning| plain(&format!("{prefix}{warning}")).into_owned())
    });
    let mut warnings = Vec::from_iter(warnings);
    if warnings.len() > MOST_WARNINGS {
        let more = count(warnings.drain(MOST_WARNINGS - 1..).len() as u64);
        warnings.push(format!("there are {more} more, which “inspect” prints"));
    }
    let metadata = run
        .metadata()
        .iter()
        .take(MOST_FACTS)
        .map(|(key, value)| (shown(key), shown(value)));
    let usage = usage::facts(run).into_iter();
    let usage = usage.map(|(name, fact)| (name.to_owned(), typeset(&shown(&fact))));
    let facts = usage.chain(metadata).chain([
        (
            "ranks".to_owned(),
            shown(&rank_list(run.ranks().iter().map(|rank| rank.id))),
        ),
        (
            "report by".to_owned(),
            concat!("scope-import ", env!("CARGO_PKG_VERSION")).to_owned(),
        ),
    ]);
    let page = Page {
        title: shown(title),
        narrowing: typeset(&narrowing::of(run).join("; ")),
        figures,
        warnings,
        sections: sections(report, root),
        facts: facts.collect(),
        style: STYLES.concat(),
        script: script(),
        // Without a `<`, no name can end the element that holds the data.
        data: serde_json::to_string(report)
            .map_err(io::Error::from)?
            .replace('<', "\\u003c"),
    };
    Ok(page.write_into(out)?)
}

/// The file name of the program, from the command line that the run has recorded.
fn program(run: &Run) -> Option<&str> {
    let command = run.metadata().get("command")?;
    let path = match command.strip_prefix('\'') {
        Some(quoted) => quoted.split('\'').next()?,
        None => command.split(' ').next()?,
    };
    path.rsplit(['/', '\\']).next().filter(|it| !it.is_empty())
}

/// Joins the modules into one, in which they no longer need their imports.
fn script() -> String {
    let lines = MODULES
        .iter()
        .flat_map(|module| module.split_inclusive('\n'));
    lines.filter(|line| !line.starts_with("import ")).collect()
}
