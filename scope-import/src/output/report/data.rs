//! What the page and the plots show, already reduced to a size that they can draw.
//!
//! `page/script/types.d.ts` describes the same shapes for the script. Times are nanoseconds.
//! The figures come from [`numbers`](crate::analysis::numbers). The script only takes differences.

use serde::Serialize;

use super::figures::{CallPath, Figures};
use super::mpi::Mpi;
use super::openmp::OpenMp;
use super::runs::Runs;
use super::samples::Sampled;
use super::sites::CallSite;
use super::source::SourceFile;
use super::timeline::Timeline;
use super::waiting::Waiting;
use crate::analysis::counters::Cell;

/// The colours of the regions with the most own time: Paul Tol's "light" scheme, which is made
/// for colour-blind readers and for dark text on top.
pub const PALETTE: [&str; 8] = [
    "#ee8866", "#77aadd", "#eedd88", "#44bb99", "#ffaabb", "#99ddff", "#bbcc33", "#aaaa00",
];

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub wall: i64,
    pub ranks: usize,
    /// Whether some rank has several threads, so that thread time differs from time.
    pub threaded: bool,
    pub teams: Vec<Team>,
    /// The titles of the counters' columns.
    pub counters: Vec<String>,
    pub palette: [&'static str; 8],
    pub findings: Vec<Finding>,
    pub waiting: Option<Waiting>,
    /// By own time, the largest first.
    pub regions: Vec<Region>,
    /// A parent comes before its children.
    pub paths: Vec<CallPath>,
    pub samples: Option<Sampled>,
    pub nested: Option<Nested>,
    pub timeline: Option<Timeline>,
    pub steps: Option<Steps>,
    pub balance: Option<Balance>,
    pub mpi: Option<Mpi>,
    pub openmp: Option<OpenMp>,
    pub runs: Option<Runs>,
    /// The longest first.
    pub sites: Vec<CallSite>,
    pub files: Vec<SourceFile>,
    /// By own time, the largest first. No region is in two of them.
    pub file_times: Vec<FileTime>,
    /// The region whose calls are the steps, unless the program recorded frames.
    #[serde(skip)]
    pub step_region: Option<String>,
    /// Says which regions and paths are not shown, if any.
    #[serde(skip)]
    pub left_out: Option<String>,
}

/// What takes the place of the tree when the reader asks for the threads to be nested by time.
#[derive(Serialize)]
pub struct Nested {
    pub teams: Vec<Team>,
    pub paths: Vec<CallPath>,
    /// For each of [`Report::regions`].
    pub regions: Vec<Figures>,
}

/// Like threads, which have a call tree of their own.
#[derive(Serialize)]
pub struct Team {
    /// Says which threads they are. Empty if the main threads are all there are.
    pub title: String,
    /// The time inside any region.
    pub recorded: i64,
}

/// The regions whose names are used in exactly these files.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FileTime {
    pub files: Vec<usize>,
    pub hottest: usize,
    pub own: i64,
    pub own_share: f64,
}

#[derive(Serialize)]
pub struct Finding {
    pub label: &'static str,
    pub headline: String,
    pub evidence: String,
    pub advice: &'static str,
    pub region: Option<usize>,
    pub path: Option<usize>,
    /// The sampled line that it names, as an index into [`Sampled::lines`].
    pub line: Option<usize>,
    pub rank: Option<u32>,
    /// The step that it names, as an index into [`Steps::marks`].
    pub step: Option<usize>,
    /// The section that shows the evidence.
    pub section: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Place {
    pub file: usize,
    /// 0 if it is not known.
    pub line: u32,
    pub last_line: Option<u32>,
    pub text: String,
}

#[derive(Serialize)]
pub struct Region {
    pub name: String,
    #[serde(flatten)]
    pub figures: Figures,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub counts: Vec<Cell>,
    pub shortest: i64,
    pub longest: i64,
    pub places: Vec<Place>,
    /// How many places it has, if `places` lacks some.
    #[serde(rename = "allPlaces", skip_serializing_if = "Option::is_none")]
    pub all_places: Option<usize>,
    pub histogram: Option<Histogram>,
}

/// Calls of all ranks. Bar `i` starts at `2 ^ ((first + i) / per_octave)` ns.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Histogram {
    pub first: usize,
    pub per_octave: usize,
    pub counts: Vec<u64>,
}

#[derive(Serialize)]
pub struct Steps {
    /// The name of each column: one step, or a range of them.
    pub labels: Vec<String>,
    /// The longest step of each column, on its slowest rank.
    pub longest: Vec<i64>,
    /// Which of `marks` that step is.
    pub slowest: Vec<usize>,
    /// The steps that the timeline shows, in order.
    pub marks: Vec<StepMark>,
    pub layers: Vec<Layer>,
    pub scalars: Vec<Scalar>,
    /// The index in the series of each of `marks`.
    #[serde(skip)]
    pub marked: Vec<usize>,
    /// How many scalars have no chart.
    #[serde(skip)]
    pub more_scalars: usize,
    #[serde(skip)]
    pub per_column: usize,
}

/// A step's number, when the last rank began it, its slowest rank, and its start and length there.
/// Times count from the start of the run.
pub type StepMark = (i64, i64, u32, i64, i64);

#[derive(Serialize)]
pub struct Layer {
    pub region: Option<usize>,
    /// Index into [`PALETTE`], or grey.
    pub colour: Option<usize>,
    pub name: String,
    pub own: Vec<i64>,
}

#[derive(Serialize)]
pub struct Scalar {
    pub name: String,
    pub values: Vec<Option<f64>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Balance {
    /// The name of each column: one rank, or a range of them.
    pub labels: Vec<String>,
    pub rows: Vec<BalanceRow>,
    pub outside_mpi: Option<OutsideMpi>,
    /// The distance from a row's mean that gets the full colour.
    pub full: i64,
    #[serde(skip)]
    pub per_column: usize,
}

#[derive(Serialize)]
pub struct BalanceRow {
    pub region: usize,
    pub own: Vec<i64>,
}

/// A further row: each rank's time between `MPI_Init` and `MPI_Finalize` that is in no MPI call.
#[derive(Serialize)]
pub struct OutsideMpi {
    pub own: Vec<i64>,
    /// The rank whose time each column shows.
    pub slowest: Vec<u32>,
    pub mean: i64,
    pub imbalance: f64,
}
