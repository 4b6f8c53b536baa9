//! How a run ended, and which of its calls never did.

use std::collections::BTreeMap;

use scope_trace::Ended;
use scope_trace::ids::RegionId;
use scope_trace::table::units::counted;

use super::lists::rank_list;
use super::model::Run;

/// The calls of one region that Fortran or C could not time, over all ranks.
#[derive(Default)]
struct Losses {
    never_ended: u64,
    too_deep: u64,
}

impl Run {
    /// The worst way that one of its ranks ended, if its files say.
    pub(crate) fn ended(&self) -> Option<Ended> {
        Ended::worst(self.ranks.iter().map(|rank| rank.ended))
    }

    /// Such as `killed`, or `killed on rank 3` if the others fared better.
    pub(crate) fn ending(&self) -> Option<String> {
        let ended = self.ended()?;
        let worst = self.ranks.iter().filter(|rank| rank.ended == Some(ended));
        Some(match worst.clone().count() == self.ranks.len() {
            true => ended.name().to_owned(),
            false => format!(
                "{} on {}",
                ended.name(),
                rank_list(worst.map(|rank| rank.id))
            ),
        })
    }

    /// Such as `ended: killed`, for a title, which need not say that a run finished.
    pub(crate) fn early_ending(&self) -> Option<String> {
        let ending = self
            .ending()
            .filter(|_| self.ended() != Some(Ended::Finished))?;
        Some(format!("ended: {ending}"))
    }

    /// Whether a signal or a kill stopped it before it had done its work.
    pub(crate) fn was_cut_short(&self) -> bool {
        self.ended() >= Some(Ended::Signal)
    }

    fn losses(&self) -> BTreeMap<RegionId, Losses> {
        let mut losses = BTreeMap::<RegionId, Losses>::new();
        let mut add = |region, never_ended, too_deep| {
            let sum = losses.entry(RegionId(region)).or_default();
            sum.never_ended = sum.never_ended.saturating_add(never_ended);
            sum.too_deep = sum.too_deep.saturating_add(too_deep);
        };
        for rank in &self.ranks {
            // A single call that has outlived its caller may yet end, unless the rank has.
            let least = if rank.ended == Some(Ended::Finished) {
                1
            } else {
                2
            };
            for open in rank.totals.open.iter().filter(|open| open.leaked >= least) {
                add(open.region, open.leaked, 0);
            }
            for overflow in &rank.totals.overflows {
                add(overflow.region, overflow.given_up, overflow.untimed);
            }
        }
        losses
    }

    /// A region whose timing stopped because too many of its calls were never ended.
    pub(crate) fn choked_region(&self) -> Option<RegionId> {
        let mut losses = self.losses().into_iter();
        Some(
            losses
                .find(|(_, it)| it.never_ended > 0 && it.too_deep > 0)?
                .0,
        )
    }

    /// One for each region that has such calls. `named` gives a region's name and place.
    pub(super) fn leak_warnings(&self, named: impl Fn(RegionId) -> String) -> Vec<String> {
        let warning = |(
            region,
            Losses {
                never_ended,
                too_deep,
            },
        )| {
            let (region, leaked, refused) = (
                named(region),
                counted(never_ended, "call"),
                counted(too_deep, "call"),
            );
            const CAUSE: &str = "look for a return between its begin and its end";
            Some(match (never_ended, too_deep) {
                (0, 0) => return None,
                (_, 0) => format!(
                    "{region} has {leaked} that never ended, which its times leave out; {CAUSE}"
                ),
                (0, _) => format!(
                    "{region} has {refused} nested too deeply to be timed; if it does not recurse, {CAUSE}"
                ),
                _ => format!(
                    "{region} has {leaked} that never ended, and after those {refused} nested too deeply to be timed; {CAUSE}"
                ),
            })
        };
        self.losses().into_iter().filter_map(warning).collect()
    }
}
