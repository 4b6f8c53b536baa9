//! What a rule reports, and the wording that the rules share.

use scope_trace::Location;
use scope_trace::ids::{NodeId, RankId, RegionId};
use scope_trace::table::{plain, shortened};

/// Longer names and paths are cut.
const LONGEST_NAME: usize = 160;

/// One cause is said to be behind a loss "above all" from this part: twice all others together.
pub const MOST: f64 = 2.0 / 3.0;

/// A kind of finding. Each is a constant beside the function that looks for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rule {
    /// Its name in JSON.
    pub name: &'static str,
    /// Its name for people.
    pub label: &'static str,
    /// The section of the report that shows the evidence.
    pub section: &'static str,
}

/// Something about a run that is worth acting on.
#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: Rule,
    /// One sentence, with the region's name in backticks.
    pub headline: String,
    /// The numbers behind it.
    pub evidence: String,
    /// The region to look at.
    pub region: Option<RegionId>,
    /// The call path to look at, as a node of the profile.
    pub node: Option<NodeId>,
    /// The innermost location on that path. MPI calls have none, so theirs is a caller's.
    pub location: Option<Location>,
    /// The rank to look at.
    pub rank: Option<RankId>,
    /// The step to look at, as an index into the series.
    pub step: Option<usize>,
}

/// Users' text as one printable line of bounded length.
pub fn shown(text: &str) -> String {
    shortened(&plain(text), LONGEST_NAME).into_owned()
}

/// What a series calls the layer that holds all the regions without one of their own.
pub const OTHER_REGIONS: &str = "other regions";
