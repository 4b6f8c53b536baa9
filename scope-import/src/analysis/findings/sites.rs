//! Points a finding about an MPI routine at the line that calls it.

use scope_trace::Location;

use super::finding::{Finding, shown};
use super::subject::Subject;
use crate::analysis::sites::Site;

/// Of the sites on a finding's call path, the one with the most time is named.
pub fn add_sites(subject: &Subject, sites: &[Site], findings: &mut [Finding]) {
    let (profile, names) = (subject.profile, || subject.run.names());
    for finding in findings {
        let Some(node) = finding.node.map(|node| profile.node(node)) else {
            continue;
        };
        let caller = node.parent().map(|parent| profile.node(parent).region());
        let all = Vec::from_iter(sites.iter().filter(|site| site.routine == node.region()));
        let mut on_path = all.clone();
        on_path.retain(|site| site.ns_within(caller) > 0);
        on_path.sort_by_key(|site| -site.ns_within(caller));
        // A summary does not say in which region a site was.
        let (candidates, there) = match on_path.len() {
            0 => (all, ""),
            count if count == all.len() && all.iter().all(|it| it.within.len() == 1) => {
                (on_path, "")
            }
            _ => (on_path, " on this path"),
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
