//! The page's sections, with the words that explain each. The script fills in the rest.

use scope_trace::table::units::counted;

use super::data::Report;
use super::source::Root;
use super::words::typeset;
use crate::analysis::findings::shown;
use crate::output::usage::LOWER_BOUNDS;

pub struct Section {
    pub id: &'static str,
    pub title: &'static str,
    pub hint: String,
    /// What the section leaves out.
    pub notices: Vec<String>,
}

/// Those that the report has something for, in order.
pub fn sections(report: &Report, root: &Root) -> Vec<Section> {
    let mut sections = Vec::new();
    let mut add = |id, title, hint: &str, notices: &[String]| {
        sections.push(Section {
            id,
            title,
            hint: typeset(hint),
            notices: notices.iter().map(|it| typeset(it)).collect(),
        });
    };
    let if_ranks = |text| if report.ranks > 1 { text } else { "" };

    let is_empty = report.regions.is_empty() && report.samples.is_none();
    if report.runs.is_some() {
        add(
            "runs",
            "Runs",
            "The largest changes come first. The rest of this page is about the last run.",
            &[],
        );
    }
    if let Some(waiting) = &report.waiting {
        let hint = "What the ranks were waiting for when the recording ended.";
        let more = (waiting.more > 0).then(|| {
            let rows = counted(waiting.more as u64, "more row");
            format!("“inspect --json” has {rows}.")
        });
        add("waiting", "Waiting in MPI", hint, more.as_slice());
    }
    let verdict = match (is_empty, report.findings.is_empty()) {
        (true, _) => "No calls were recorded.",
        (false, true) => "Nothing stands out.",
        (false, false) => "",
    };
    add("findings", "Findings", verdict, &[]);
    if is_empty {
        return sections;
    }
    add("overview", "Where the time goes", "", &[]);
    if let Some(samples) = &report.samples {
        let (count, method) = (counted(samples.count, "sample"), &samples.method);
        let hint = match samples.count {
            0 => format!("The program computed too little for one sample ({method})."),
            _ => format!(
                "Estimated from {count} of user code ({method}). ± is the 95% margin, in points."
            ),
        };
        let title = if samples.lines.is_empty() {
            "Hot functions"
        } else {
            "Hot lines"
        };
        add("hot", title, &hint, &samples.notices);
    }

    let if_threads = |text| if report.threaded { text } else { "" };
    let hint =
        "Shares are of the run. Own time, the solid part of a bar, is spent in no nested region."
            .to_owned()
            + if_ranks(" Figures are means per rank.")
            + if_threads(
                " Times are means over a team of like threads, and a region has those of the team that spent the most in it. \
             Waiting for the threads that work for a call is not its own time. \
             Thread time and calls add the threads up.",
            )
            + if report.ranks > 1 || report.threaded {
                " Imbalance is how far the slowest is above the mean."
            } else {
                ""
            };
    let hint = match (&report.samples, report.regions.is_empty()) {
        (None, _) => hint,
        (Some(_), false) => hint + " Functions, in italics, are estimated from samples, and divide their region's own time.",
        (Some(_), true) => "Shares are of the run, and times are those of the mean thread. Figures with ~ are estimated from samples.".to_owned(),
    };
    let hint = match report.counters.is_empty() {
        true => hint,
        false => format!("{hint} Counters add the threads up; {LOWER_BOUNDS}."),
    };
    let left_out = report.samples.iter().flat_map(|it| &it.left_out);
    let left_out = Vec::from_iter(report.left_out.iter().chain(left_out).cloned());
    add("tree", "Call tree", &hint, &left_out);
    let hint = "Width is total time, callers on top, and shares are of the run. Click a box to zoom in and see its source.";
    add("flame", "Flame graph", hint, &[]);
    if report.regions.is_empty() {
        add("source", "Source", &source_root(root), &[]);
        return sections;
    }
    match &report.timeline {
        Some(timeline) => {
            let hint = "Drag to pan, and Ctrl + wheel or pinch to zoom. The keys +, − and 0 zoom, and the arrows move. \
                        Calls that share a pixel are stacked by their shares of it.";
            add("timeline", "Timeline", hint, &timeline.notices);
        }
        None => add(
            "timeline",
            "Timeline",
            "This run is a summary: it has totals, but no single calls to draw.",
            &[],
        ),
    }
    if let Some(steps) = &report.steps {
        let mut hint = format!(
            "Own {}time in each step{}.",
            if_threads("thread "),
            if_ranks(", as a mean per rank")
        );
        if let Some(region) = &report.step_region {
            hint += &format!(" A step is one call of “{region}”; --frame-region chooses another.");
        }
        if !steps.scalars.is_empty() {
            hint += if_ranks(" Scalars are means too, but memory is that of the largest rank.");
        }
        let merged = (steps.per_column > 1).then(|| {
            format!(
                "Each bar is the mean of {} steps, and each line follows their largest value.",
                steps.per_column
            )
        });
        let cut = (steps.more_scalars > 0).then(|| {
            let more = counted(steps.more_scalars as u64, "more scalar");
            format!("There is no room for {more}.")
        });
        let notices = Vec::from_iter(merged.into_iter().chain(cut));
        add("steps", "Steps", &hint, &notices);
    }
    if report
        .regions
        .iter()
        .any(|region| region.histogram.is_some())
    {
        add(
            "durations",
            "Durations",
            "How long single calls took, on a logarithmic axis.",
            &[],
        );
    }
    if let Some(balance) = &report.balance {
        let merged = (balance.per_column > 1).then(|| {
            format!(
                "Each column shows the slowest of {} ranks.",
                balance.per_column
            )
        });
        let hint = "Own time of the costliest regions. A rank that computes for longer makes the others wait in MPI.";
        add("ranks", "Ranks", hint, merged.as_slice());
    }
    if let Some(mpi) = &report.mpi {
        add("mpi", "MPI", &mpi.hint, &mpi.notices);
    }
    if let Some(openmp) = &report.openmp {
        add("openmp", "OpenMP", &openmp.overview, &[]);
    }
    if !report.files.is_empty() {
        let hint = format!(
            "Open a file to see it shaded by time. {}{}",
            source_root(root),
            if_threads(
                " Threads run side by side, so their files' shares can add up to more than the run."
            ),
        );
        add("source", "Source", &hint, &[]);
    }
    sections
}

fn source_root(root: &Root) -> String {
    let root = shown(&root.path().to_string_lossy());
    format!("The source root is {root}; --source-root chooses another.")
}
