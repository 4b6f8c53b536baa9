//! What a rule reports, and the wording that the rules share.

use scope::analysis::table::{plain, shortened};
use scope::trace::Location;

use super::subject::Subject;

/// Longer names and paths are cut.
const LONGEST_NAME: usize = 160;

/// The rules, in the order that their findings are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Rule {
    Unrecorded,
    Hotspot,
    Imbalance,
    MpiWait,
    Serial,
    OutlierStep,
    SlowingSteps,
    MemoryGrowth,
    ShortCalls,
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
    pub region: Option<u32>,
    /// The call path to look at, as a node of the profile.
    pub node: Option<u32>,
    /// The rank to look at.
    pub rank: Option<u32>,
}

impl Finding {
    /// The innermost location on its call path. MPI calls have none, so theirs is a caller's.
    pub fn location<'a>(&self, subject: &Subject<'a>) -> Option<&'a Location> {
        subject
            .outwards(self.node?)
            .find_map(|region| subject.run.location(region))
    }
}

/// Users' text as one printable line of bounded length.
pub fn shown(text: &str) -> String {
    shortened(&plain(text), LONGEST_NAME).into_owned()
}

/// What a series calls the layer that holds all the regions without one of their own.
pub const OTHER_REGIONS: &str = "other regions";
