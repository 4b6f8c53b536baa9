//! MPI in the page's data. `page/script/mpi-types.d.ts` describes the same shapes.
//!
//! A `time` is per rank. A `part` is of the table's whole, and a `share` of the run.

use serde::Serialize;

use crate::output::report::breakdown::Breakdown;

/// No table has more.
pub const MOST_ROWS: usize = 12;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Mpi {
    #[serde(skip)]
    pub hint: String,
    #[serde(skip)]
    pub notices: Vec<String>,
    pub figures: Vec<(&'static str, f64)>,
    pub breakdown: Breakdown,
    /// Whether several threads of a rank were in MPI, whose times `kinds`, `waits` and `causes` add up.
    pub adds_threads: bool,
    /// Empty without single messages.
    pub kinds: Vec<Kind>,
    pub waits: Vec<Wait>,
    pub causes: Rows<Cause>,
    /// Its length, and the work on it.
    pub critical_path: Option<(i64, Rows<CriticalWork>)>,
    pub sites: Rows<Site>,
    /// Says how to get lines for the sites that have none.
    pub site_advice: Option<String>,
    pub volumes: Rows<Volume>,
    /// The least size of a class, and the messages and bytes in it.
    pub sizes: Vec<(u64, u64, u64)>,
    pub labels: Vec<String>,
    /// The pairs that exchanged anything.
    pub traffic: Vec<Pair>,
}

/// Sender's column, receiver's column, messages and bytes.
pub type Pair = (usize, usize, u64, u64);

/// The largest rows of a table, and how many more it has.
#[derive(Serialize)]
pub struct Rows<Row> {
    rows: Vec<Row>,
    more: usize,
}

impl<Row> Rows<Row> {
    pub fn first(most: usize, all: impl ExactSizeIterator<Item = Row>) -> Self {
        let most = most.min(MOST_ROWS);
        Self {
            more: all.len().saturating_sub(most),
            rows: all.take(most).collect(),
        }
    }
}

/// An MPI call or a piece of work, with its region and call path if the report has them.
#[derive(Serialize)]
pub struct Named {
    pub name: String,
    pub region: Option<usize>,
    pub path: Option<usize>,
}

/// One kind of wait, the transfers, or the rest.
#[derive(Serialize)]
pub struct Kind {
    pub name: &'static str,
    pub meaning: String,
    pub time: i64,
    pub part: f64,
    /// How many of its call paths are not among the waits.
    pub more: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Wait {
    #[serde(flatten)]
    pub call: Named,
    pub kind: &'static str,
    pub time: i64,
    pub part: f64,
    pub share: f64,
    pub calls: u64,
    pub cause: u32,
    pub caused_part: f64,
    pub root: u32,
    pub root_part: f64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Cause {
    #[serde(flatten)]
    pub work: Work,
    /// The part of `time` that came through ranks that were waiting too.
    pub passed_on: f64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CriticalWork {
    #[serde(flatten)]
    pub work: Work,
    /// The part of `time` that is on `rank`.
    pub rank_part: f64,
}

#[derive(Serialize)]
pub struct Work {
    #[serde(flatten)]
    pub named: Named,
    pub rank: u32,
    pub time: i64,
    pub part: f64,
    /// Each with its estimated part of `time`.
    pub functions: Vec<(String, f64)>,
}

/// What the table adds to the entry of the report's `sites` at the same index.
#[derive(Serialize)]
pub struct Site {
    #[serde(flatten)]
    pub call: Named,
    pub waiting: Option<i64>,
    pub sent: u64,
    pub received: u64,
}

#[derive(Serialize)]
pub struct Volume {
    #[serde(flatten)]
    pub call: Named,
    pub kind: &'static str,
    pub communicator: String,
    pub bytes: u64,
    pub count: u64,
}
