//! Says whose times a table or a finding shows.

use std::collections::BTreeSet;

use scope_trace::table::Across;

use super::row::Time;
use super::rows::Numbers;

impl Numbers<'_> {
    /// Says whose times a team's are, such as `worker-*, mean of 8 threads`. Empty if that is plain.
    pub(crate) fn caption(&self, team: usize) -> String {
        let team = &self.teams[team];
        let title = (self.teams.len() > 1 || !team.is_main).then(|| team.title.clone());
        let parts = title.into_iter().chain(team.statistic(self.across));
        Vec::from_iter(parts).join(", ")
    }

    /// As [`caption`](Self::caption), above the team's tree, which says how its crews count.
    pub(crate) fn caption_of_tree(&self, team: usize) -> String {
        let widths = self.teams[team].members.iter().flat_map(|member| {
            let linked = self.profile.ranks[member.rank].linked.as_ref();
            (self.shares(member)).filter_map(move |it| Some(linked?.crew(it.lane?.0).width))
        });
        let widths = Vec::from_iter(BTreeSet::from_iter(widths));
        let threads = match widths[..] {
            [] => return self.caption(team),
            [1] => "the thread that worked for it".to_owned(),
            [all] => format!(
                "the {} of the {all} threads that worked for it",
                self.across
            ),
            [.., most] => format!(
                "the {} of up to {most} threads that worked for it",
                self.across
            ),
        };
        let statistic = self.teams[team].statistic(self.across);
        let statistic = statistic.map_or(String::new(), |it| format!("; {it}"));
        format!("{}, with {threads}{statistic}", self.teams[team].title)
    }

    /// Says whose a time is. Empty if that is plain.
    pub(crate) fn caption_of_time(&self, time: &Time) -> String {
        if time.crew < 2 {
            return match time.crew {
                0 => self.caption(time.team),
                _ => self.teams[time.team]
                    .statistic(self.across)
                    .unwrap_or_default(),
            };
        }
        let per_rank = if self.run.ranks().len() > 1 {
            " per rank"
        } else {
            ""
        };
        format!("{} of {} threads{per_rank}", self.across, time.crew)
    }

    /// As [`caption`](Self::caption), for rows that can be of any team.
    pub(crate) fn caption_of_all(&self) -> String {
        match (&Vec::from_iter(self.trees().take(2))[..], self.across) {
            ([], _) => String::new(),
            (&[team], _) => self.caption_of_tree(team),
            (_, Across::Sum) => "sum of all ranks and threads".to_owned(),
            (_, across) => format!("{across} of the team of threads that spent the most in each"),
        }
    }
}
