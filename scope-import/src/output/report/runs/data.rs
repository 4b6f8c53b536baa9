//! The comparison in the page's data. `page/script/types.d.ts` describes the same shapes.

use serde::Serialize;

use crate::analysis::compare::{Difference, Scaling, Values};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Runs {
    pub runs: Vec<RunHeading>,
    /// Of the regions, of the sampled functions and of the lines, each with the largest first.
    pub changes: Vec<Change>,
    pub functions: Vec<Change>,
    pub lines: Vec<LineChange>,
    /// In each, a parent comes before its children.
    pub region_paths: Vec<PathChange>,
    pub function_paths: Vec<PathChange>,
    /// Why the comparison may mislead, and what it leaves out.
    pub notices: Vec<String>,
    /// By size, the smallest first.
    pub scaling: Vec<Scaling>,
    /// What a size counts.
    pub unit: &'static str,
}

#[derive(Serialize)]
pub struct RunHeading {
    pub label: String,
    pub ranks: usize,
    /// Per rank.
    pub threads: usize,
    pub wall: i64,
}

#[derive(Serialize)]
pub struct Change {
    pub name: String,
    pub region: Option<usize>,
    /// Own time in each run that has it.
    pub own: Vec<Option<i64>>,
    pub delta: Delta,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LineChange {
    pub file: usize,
    pub line: u32,
    pub function: String,
    /// The MPI routine that it is the time of, or nothing for the line's other samples.
    pub routine: Option<String>,
    pub may_have_moved: bool,
    pub delta: Delta,
}

#[derive(Serialize)]
pub struct PathChange {
    pub name: String,
    pub region: Option<usize>,
    pub parent: Option<usize>,
    pub own: Delta,
    pub total: Delta,
}

/// A time in the first run and in the last.
#[derive(Serialize)]
pub struct Delta {
    pub before: Option<i64>,
    pub after: Option<i64>,
    /// What chance can change. It is 0 for what was measured.
    error: i64,
    verdict: Verdict,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    New,
    Gone,
    /// Its times lack calls.
    Throttled,
    Same,
    /// Within the sampling error.
    Chance,
    Slower,
    Faster,
}

impl From<&Difference<'_>> for Delta {
    fn from(row: &Difference) -> Self {
        let time = |side: Option<Values>| Some(side?.median.round_ties_even() as i64);
        let (before, after) = (time(row.base), time(row.candidate));
        let verdict = match (before, after) {
            (None, _) => Verdict::New,
            (_, None) => Verdict::Gone,
            _ if row.is_throttled => Verdict::Throttled,
            _ if before == after => Verdict::Same,
            _ if row.is_within_sampling_error() => Verdict::Chance,
            _ if before < after => Verdict::Slower,
            _ => Verdict::Faster,
        };
        Self {
            before,
            after,
            error: row.sampling_error.round() as i64,
            verdict,
        }
    }
}
