//! A flame graph in one SVG file. It is a whole picture as it stands, and its script, in
//! `page/flamegraph/`, adds zoom and search.

mod layout;

use askama::Template;
use scope_trace::table::units::{count, counted, duration};

use self::layout::{Frame, Layout};
use super::format::Out;
use super::paths::visible;
use super::titles::title;
use crate::error::Result;
use crate::output::sink;
use crate::run::{Rank, Run};

/// The frames of one file take about this many bytes at most, which a browser still opens quickly.
const BUDGET: usize = 8 << 20;
/// The bytes that a frame takes besides its name.
const MARKUP: usize = 320;

/// In pixels.
const HEADER_HEIGHT: usize = 108;
const ROW_HEIGHT: usize = 20;
/// In percent of the width. A narrower frame, or its label, appears only after zooming in.
const NARROWEST_FRAME: f64 = 0.01;
const NARROWEST_LABEL: f64 = 1.5;

#[derive(Template)]
#[template(path = "flamegraph/graph.svg")]
struct Graph {
    title: String,
    layout: Layout,
    has_crews: bool,
    /// What the picture lacks, if anything.
    omission: Option<String>,
}

pub(super) fn write(runs: &[Run], out: Out) -> Result<()> {
    let mut layout = Layout::of(runs, xml_text)?;
    let omitted = layout.keep_widest(BUDGET, |name| MARKUP + 2 * escaped_length(name));
    let omission = (omitted > 0).then(|| {
        let paths = counted(omitted as u64, "call path");
        format!("the graph lacks the narrowest {paths}, whose time stays in the callers")
    });
    omission.iter().for_each(|omission| sink::warn(omission));
    let is_linked = |run: &Run| {
        let adopts = |rank: &Rank| !rank.is_summary() && !rank.totals.adoptions.is_empty();
        run.infers_parents || run.ranks().iter().any(adopts)
    };
    let graph = Graph {
        title: xml_text(&title(runs)),
        layout,
        has_crews: runs.iter().any(is_linked),
        omission,
    };
    Ok(graph.write_into(out)?)
}

impl Graph {
    const STYLE: &str = include_str!("../../../../page/flamegraph/graph.css");
    const SCRIPT: &str = include_str!("../../../../page/flamegraph/graph.js");

    fn height(&self) -> usize {
        let deepest = self.layout.frames().iter().map(|frame| frame.depth).max();
        HEADER_HEIGHT + (deepest.unwrap_or(0) + 2) * ROW_HEIGHT
    }

    fn percent(&self, ns: &u64) -> f64 {
        100.0 * *ns as f64 / self.layout.frames()[0].ns as f64
    }

    fn class(&self, frame: &Frame) -> &'static str {
        match self.percent(&frame.ns) {
            ..NARROWEST_FRAME => "frame hidden",
            ..NARROWEST_LABEL => "frame narrow",
            _ => "frame",
        }
    }

    fn figures(&self, frame: &Frame) -> String {
        let rounded = match frame.ns {
            ..1000 => String::new(),
            ns => format!(", {}", duration(ns as f64)),
        };
        let share = self.percent(&frame.ns);
        format!(
            "{} ns{rounded}, {share:.2}% of all thread time",
            count(frame.ns)
        )
    }

    /// Warm and light enough for black text. A name has the same colour in every graph.
    fn colour(name: &str) -> String {
        let [green, blue, ..] = crc32fast::hash(name.as_bytes()).to_le_bytes();
        format!("#f5{:02x}{:02x}", 135 + green / 3, 75 + blue / 5)
    }
}

/// Apart from controls, these are the only characters that XML cannot hold.
fn xml_text(text: &str) -> String {
    visible(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

fn escaped_length(text: &str) -> usize {
    text.len() + "#60;".len() * text.matches(['<', '>', '&', '"', '\'']).count()
}
