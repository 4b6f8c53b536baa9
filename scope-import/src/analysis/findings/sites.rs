//! Points a finding about an MPI routine at the line that calls it.

use std::cmp::Reverse;

use scope_trace::Location;

use super::finding::{Finding, shown};
use super::subject::Subject;
use crate::analysis::sites::Site;

/// Of the sites on a finding's call path, the one with the most time is named.
pub fn add_sites(subject: &Subject, sites: &[Site], findings: &mut [Finding]) {
    let (profile, names) = (subject.profile, || subject.run.names());
    for finding in findings {
        let Some(node) = finding.node else {
            continue;
        };
        let routine = profile.node(node).region();
        let all = Vec::from_iter(sites.iter().filter(|site| site.routine == routine));
        let mut on_path = all.clone();
        on_path.retain(|site| site.ns_on(node).is_some());
        on_path.sort_by_key(|site| Reverse(site.ns_on(node)));
        // A summary does not say on which path a site was.
        let mut paths = all.iter().flat_map(|site| site.paths.keys());
        let (candidates, there) = match paths.any(|&(other, _)| other != node) {
            true => (on_path, " on this path"),
            false => (all, ""),
        };
        let Some(line) = candidates.first().and_then(|site| site.origin.line) else {
            continue;
        };
        if candidates.len() > 1 {
            finding.evidence += &format!(
                " Of its {} call sites{there}, {} takes the most time.",
                candidates.len(),
                shown(&names().brief(line)),
            );
        }
        finding.location = Some(Location::new(names().file(line.file), Some(line.line)));
    }
}
