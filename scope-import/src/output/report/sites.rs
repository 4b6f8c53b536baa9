//! The lines that call MPI.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::figures::rounded;
use super::selection::Selection;
use super::source::Wishes;
use crate::analysis::compare::Reading;
use crate::analysis::findings::shown;
use crate::analysis::sites::{Site, lines_outside};

const MOST_SITES: usize = 2000;

/// The calls of one routine from one place.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CallSite {
    region: Option<usize>,
    function: String,
    /// Its file and its line, if they are known.
    place: Option<(usize, u32)>,
    time: i64,
    share: f64,
    /// Of all ranks.
    calls: u64,
    /// The call paths that go through it, and the sum of its calls' times on each. A summary
    /// cannot tell.
    paths: Option<Vec<(usize, i64)>>,
    /// The samples of its line that are in no MPI call, and their share of all.
    other_samples: (u64, f64),
}

/// The longest first. Their files are added to `wishes`.
pub fn sites<'a>(
    reading: Reading<'a>,
    selection: &Selection,
    wishes: &mut Wishes<'a>,
) -> Vec<CallSite> {
    let Reading { numbers, sites, .. } = reading;
    let mut others = FxHashMap::<_, (u64, f64)>::default();
    if let Some(samples) = reading.samples.filter(|_| !sites.is_empty()) {
        for row in lines_outside(numbers, samples, sites) {
            let (count, share) = others.entry(row.line).or_default();
            *count += row.own.samples;
            *share += row.own.share(samples.all);
        }
    }
    let call_site = |site: &Site| {
        let Site { origin, time, .. } = site;
        let place = origin.line.map(|it| {
            let name = numbers.run.names().file(it.file);
            (wishes.add_line(name, it.line, time.share), it.line)
        });
        let paths = site.paths.iter().filter_map(|(&(node, team), &ns)| {
            // A thread that worked for a call of another team has its paths in that team's tree.
            let mut teams = [team].into_iter().chain(0..numbers.teams.len());
            let path = teams.find_map(|team| selection.own_path(team, node, site.routine))?;
            Some((path, ns))
        });
        let others = origin.line.and_then(|line| others.get(&line).copied());
        let (samples, share) = others.unwrap_or_default();
        CallSite {
            region: selection.region(site.routine),
            function: shown(&origin.name(numbers.run)),
            place,
            time: time.whole_ns(),
            share: rounded(time.share),
            calls: site.sum.calls,
            paths: (!site.paths.is_empty()).then(|| paths.collect()),
            other_samples: (samples, rounded(share)),
        }
    };
    sites.iter().take(MOST_SITES).map(call_site).collect()
}
