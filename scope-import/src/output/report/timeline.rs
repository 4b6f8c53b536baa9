//! The timeline: a lane for each thread, at the level of detail that a budget allows.

use scope_trace::ids::{RegionId, ThreadId};
use scope_trace::table::units::{count, counted, duration};
use serde::{Serialize, Serializer};

use super::pack::pack;
use super::selection::Selection;
use crate::analysis::findings::shown;
use crate::analysis::timeline::{NO_REGION, RankLanes, Rows};
use crate::run::{Rank, Run};

#[derive(Serialize)]
pub struct Timeline {
    /// Whether any calls were merged.
    pub merged: bool,
    pub lanes: Vec<Lane>,
    /// Says how it was reduced, if at all.
    #[serde(skip)]
    pub notices: Vec<String>,
}

pub struct Lane {
    pub label: String,
    rank: u32,
    /// Times count from the start of the run, and regions have the report's numbers.
    pub rows: Rows,
    grain: Option<i64>,
}

impl Serialize for Lane {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // Times much finer than the blocks would only take room.
        let unit = self.grain.map_or(1, |grain| grain / 256 + 1);
        let rows = Vec::from_iter(self.rows.iter().map(|row| pack(row, unit)));
        serde_json::json!({ "label": self.label, "rank": self.rank, "unit": unit, "rows": rows })
            .serialize(serializer)
    }
}

/// Labels the lanes, and gives their regions the report's numbers. `None` if there are no lanes.
pub fn timeline(run: &Run, selection: &Selection, ranks: Vec<RankLanes>) -> Option<Timeline> {
    let number = |region| {
        selection
            .region(RegionId(region))
            .map_or(NO_REGION, |number| number as u32)
    };
    let (mut lanes, mut too_deep) = (Vec::new(), false);
    for RankLanes {
        rank,
        threads,
        reducer,
    } in ranks
    {
        too_deep |= reducer.too_deep;
        for (thread, mut rows) in threads.into_iter().zip(reducer.lanes) {
            rows.iter_mut()
                .flatten()
                .for_each(|block| block.renumber(number));
            lanes.push(Lane {
                label: lane_label(run, rank, thread),
                rank: rank.id().0,
                rows,
                grain: reducer.grain,
            });
        }
    }
    let notices = notices(run, &lanes, too_deep);
    let merged = lanes.iter().any(|lane| lane.grain.is_some());
    (!lanes.is_empty()).then_some(Timeline {
        merged,
        lanes,
        notices,
    })
}

fn lane_label(run: &Run, rank: &Rank, thread: ThreadId) -> String {
    let name = shown(&rank.thread_label(thread));
    match (run.ranks().len(), rank.threads.len()) {
        (_, 1) => format!("rank {}", rank.id()),
        (1, _) => name,
        _ => format!("rank {} · {name}", rank.id()),
    }
}

fn notices(run: &Run, lanes: &[Lane], too_deep: bool) -> Vec<String> {
    let threads = run.ranks().iter().flat_map(|rank| &rank.threads);
    let threads = threads.filter(|thread| thread.call_count() > 0).count();
    let merged = lanes.iter().filter_map(|lane| lane.grain).max().map(|grain| {
        format!(
            "Reduced level of detail: of the {}, neighbours that together last up to {} are merged into one block, \
             whose bands are its regions' shares, not their order. Longer calls are drawn \
             singly, and the figures elsewhere count every call. For more detail, choose {}a window with --from and --to.",
            counted(run.call_count(), "call"),
            duration(grain as f64),
            if run.ranks().len() > 1 { "fewer ranks with --ranks, or " } else { "" },
        )
    });
    let sampled = (lanes.len() < threads).then(|| {
        format!(
            "{} of the {} threads are shown.",
            count(lanes.len() as u64),
            count(threads as u64)
        )
    });
    let cut = too_deep.then(|| "The most deeply nested calls are left out.".to_owned());
    [merged, sampled, cut].into_iter().flatten().collect()
}
