//! The samples in the page's data. `page/script/types.d.ts` describes the same shapes.

use serde::Serialize;

use crate::analysis::numbers::Time;
use crate::analysis::samples::Tally;
use crate::output::report::figures::rounded;

#[derive(Serialize)]
pub struct Sampled {
    /// The hottest first.
    pub lines: Vec<Line>,
    /// The first `listed` are by own samples. The rest are there because something refers to them.
    pub functions: Vec<Function>,
    pub listed: usize,
    /// A parent comes before its children.
    pub branches: Vec<Branch>,
    /// The titles of the teams that made no calls, which are numbered after the others.
    pub teams: Vec<String>,
    /// Those two for [`Nested`](crate::output::report::data::Nested).
    pub nested: Option<(Vec<Branch>, Vec<String>)>,
    pub threads: Vec<ThreadTimes>,
    #[serde(skip)]
    pub count: u64,
    /// Says how they were taken.
    #[serde(skip)]
    pub method: String,
    /// What the lines and functions lack.
    #[serde(skip)]
    pub notices: Vec<String>,
    /// What the tree lacks.
    #[serde(skip)]
    pub left_out: Vec<String>,
}

/// A number of samples, their share of all, and how far off that can be.
#[derive(Serialize)]
pub struct Share(u64, f64, f64);

impl Share {
    pub fn of(part: Tally, all: Tally) -> Self {
        Self(
            part.samples,
            rounded(part.share(all)),
            rounded(part.margin(all)),
        )
    }
}

#[derive(Serialize)]
pub struct Line {
    pub file: usize,
    pub line: u32,
    pub function: usize,
    pub own: Share,
    /// The region in which it has the most samples, and their part of `own`.
    pub region: Option<(usize, f64)>,
    /// The same for the library functions that it called.
    pub callee: Option<(usize, f64)>,
}

#[derive(Serialize)]
pub struct Function {
    pub name: String,
    pub library: String,
    /// The file and line of its declaration, if it is the program's.
    pub place: Option<(usize, u32)>,
    pub own: Share,
    pub total: Share,
}

/// Its times are means over its team, and its shares are of the run, like those of a call path.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Branch {
    pub spent: Spent,
    /// Call paths and branches are numbered together, the paths first.
    pub parent: Option<usize>,
    pub team: usize,
    pub samples: u64,
    pub total: i64,
    pub own: i64,
    pub total_share: f64,
    pub own_share: f64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Spent {
    Kernel,
    OffCpu,
    Unsampled,
    #[serde(untagged)]
    In(usize),
}

/// The time of a team's mean thread in user code, in the kernel and off the CPU, each with its
/// share of the run.
#[derive(Serialize)]
pub struct ThreadTimes {
    title: String,
    parts: [(i64, f64); 3],
}

impl ThreadTimes {
    pub fn new(title: String, parts: [Time; 3]) -> Self {
        let parts = parts.map(|time| (time.whole_ns(), rounded(time.share)));
        Self { title, parts }
    }
}
