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
    /// What to try. Empty if the evidence says so already.
    pub advice: &'static str,
}

/// Something about a run that is worth acting on.
#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: Rule,
    /// One sentence, with the region's name in backticks.
    pub headline: String,
    /// The numbers behind it.
    pub evidence: String,
    /// What to try: the rule's advice, unless the case has better.
    pub advice: &'static str,
    /// The region to look at.
    pub region: Option<RegionId>,
    /// The call path to look at, as a node of the profile.
    pub node: Option<NodeId>,
    /// Its hottest line, the line of its MPI call, or else the innermost location on that path.
    pub location: Option<Location>,
    /// The rank to look at.
    pub rank: Option<RankId>,
    /// The step to look at, as an index into the series.
    pub step: Option<usize>,
}

/// Users' text as one printable line of bounded length. It loses its middle, because the end of a
/// name or a path is what tells it from others.
pub fn shown(text: &str) -> String {
    let text = plain(text);
    if shortened(&text, LONGEST_NAME) == text {
        return text.into_owned();
    }
    let backwards = String::from_iter(text.chars().rev());
    let end = shortened(&backwards, LONGEST_NAME / 2);
    let end = String::from_iter(end.chars().rev().skip("...".len()));
    format!("{}{end}", shortened(&text, LONGEST_NAME / 2))
}

/// What a series calls the layer that holds all the regions without one of their own.
pub const OTHER_REGIONS: &str = "other regions";
