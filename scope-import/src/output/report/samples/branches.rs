//! Chooses the functions that fit in the call tree, and hangs them under its call paths.

use scope_trace::table::units::{count, counted};

use super::data::{self, Branch};
use super::functions::Mentioned;
use crate::analysis::findings::shown;
use crate::analysis::numbers::Numbers;
use crate::analysis::samples::{Estimate, MOST_TEAMS, Sampled, Samples, Spent};
use crate::output::report::figures::rounded;
use crate::output::report::selection::{MOST_DEPTHS, Selection};

const MOST_BRANCHES: usize = 5000;

#[derive(Default)]
pub(super) struct Forest {
    pub branches: Vec<Branch>,
    /// The titles of the teams that it adds.
    pub teams: Vec<String>,
    pub notices: Vec<String>,
}

pub(super) fn forest(
    numbers: &Numbers,
    samples: &Samples,
    selection: &Selection,
    functions: &mut Mentioned,
) -> Forest {
    let (trees, other_teams) = samples.team_trees(numbers);
    let mut forest = Forest::default();

    // No branch is larger than its parent, or comes before it, so the largest form a forest.
    let estimates = trees.iter().flat_map(|tree| &tree.estimates);
    let mut ranking = Vec::from_iter(estimates.map(|it| it.total_ns).enumerate());
    ranking.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut fits = vec![false; ranking.len()];
    ranking
        .iter()
        .take(MOST_BRANCHES)
        .for_each(|&(at, _)| fits[at] = true);
    let (mut fits, mut is_cut) = (fits.into_iter(), false);

    for tree in trees {
        let team = match tree.team {
            Sampled::WithCalls(team) => team,
            Sampled::Without(caption) => {
                forest.teams.push(shown(&caption));
                numbers.teams.len() + forest.teams.len() - 1
            }
        };
        // The number and the depth of each estimate that is shown.
        let mut placed = Vec::<Option<(usize, usize)>>::with_capacity(tree.estimates.len());
        for (estimate, fits) in tree.estimates.iter().zip(&mut fits) {
            let under = match (estimate.parent, estimate.node) {
                (Some(parent), _) => placed[parent].map(|(it, depth)| (Some(it), depth + 1)),
                (None, Some(node)) => selection
                    .own_path(team, node, numbers.profile.node(node).region())
                    .map(|it| (Some(it), 0)),
                (None, None) => Some((None, 0)),
            };
            let shown = under.filter(|&(_, depth)| fits && depth < MOST_DEPTHS);
            is_cut |= under.is_some() && shown.is_none();
            placed.push(shown.map(|(parent, depth)| {
                forest
                    .branches
                    .push(branch(numbers, estimate, parent, team, functions));
                (selection.paths.len() + forest.branches.len() - 1, depth)
            }));
        }
    }
    if is_cut {
        forest.notices.push(format!(
            "Shown are the {} costliest paths to a function, at most {MOST_DEPTHS} below a region.",
            count(forest.branches.len() as u64),
        ));
    }
    if other_teams > 0 {
        forest.notices.push(format!(
            "Functions are shown for the {MOST_TEAMS} teams of threads with the most samples, and not for {}.",
            counted(other_teams as u64, "other"),
        ));
    }
    forest
}

fn branch(
    numbers: &Numbers,
    estimate: &Estimate,
    parent: Option<usize>,
    team: usize,
    functions: &mut Mentioned,
) -> Branch {
    Branch {
        spent: match estimate.spent {
            Spent::In(function) => data::Spent::In(functions.number(function)),
            Spent::Kernel => data::Spent::Kernel,
            Spent::OffCpu => data::Spent::OffCpu,
            Spent::Unsampled => data::Spent::Unsampled,
        },
        parent,
        team,
        samples: estimate.samples,
        total: estimate.total_ns.round() as i64,
        own: estimate.own_ns.round() as i64,
        total_share: rounded(numbers.share(estimate.total_ns)),
        own_share: rounded(numbers.share(estimate.own_ns)),
    }
}
