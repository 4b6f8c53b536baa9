//! The timeline: a lane for each thread, at the level of detail that a budget allows.

use scope::analysis::table::units::{count, counted, duration};
use scope::analysis::{Open, Visitor};
use scope::trace::Call;
use serde::{Serialize, Serializer};

use super::blocks::{Reducer, Rows};
use super::pack::{NO_REGION, pack};
use super::selection::Selection;
use crate::error::Result;
use crate::findings::shown;
use crate::run::{Rank, Run};

/// How much a timeline may hold.
#[derive(Clone, Copy)]
pub struct Detail {
    pub blocks: usize,
    pub lanes: usize,
}

#[derive(Serialize)]
pub struct Timeline {
    pub lanes: Vec<Lane>,
    /// Says how it was reduced, if at all.
    #[serde(skip)]
    pub notices: Vec<String>,
}

pub struct Lane {
    pub label: String,
    /// Times count from the start of the run, and regions have the report's numbers.
    pub rows: Rows,
    grain: Option<i64>,
}

impl Serialize for Lane {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // Times much finer than the blocks would only take room.
        let unit = self.grain.map_or(1, |grain| grain / 256 + 1);
        let rows = Vec::from_iter(self.rows.iter().map(|row| pack(row, unit)));
        serde_json::json!({ "label": self.label, "unit": unit, "rows": rows }).serialize(serializer)
    }
}

/// The `featured` ranks, such as those that a finding names, get more detail than the others.
pub fn timeline(
    run: &Run,
    selection: &Selection,
    featured: &[u32],
    detail: Detail,
) -> Result<Option<Timeline>> {
    let has_calls = |rank: &&Rank| !rank.is_summary() && rank.call_count() > 0;
    let ranks = Vec::from_iter(run.ranks().iter().filter(has_calls));
    let Some(first) = ranks.first().map(|rank| rank.id) else {
        return Ok(None);
    };
    let kept = Vec::from_iter(
        ranks
            .iter()
            .step_by(ranks.len().div_ceil(detail.lanes))
            .map(|rank| rank.id),
    );
    let is_featured = |rank: &Rank| rank.id == first || featured.contains(&rank.id);
    let numbers = (0..run.regions().len() as u32).map(|region| selection.region(region));
    let numbers =
        Vec::from_iter(numbers.map(|number| number.map_or(NO_REGION, |number| number as u32)));
    let (origin, all_fit) = (run.span().start, run.call_count() <= detail.blocks as u64);

    let reduce = |rank: &Rank| {
        if !has_calls(&rank) || !(is_featured(rank) || kept.binary_search(&rank.id).is_ok()) {
            return Ok(None);
        }
        let threads = busiest_threads(rank, detail.lanes / kept.len());
        let budget = match all_fit {
            true => usize::MAX,
            false if is_featured(rank) => (detail.blocks / kept.len()).max(detail.blocks / 50),
            false => detail.blocks / kept.len(),
        };
        let mut reducer = Reducer::new(threads.len(), budget);
        for (lane, &thread) in threads.iter().enumerate() {
            rank.walk(
                thread,
                &mut Feed {
                    reducer: &mut reducer,
                    lane,
                    origin,
                    numbers: &numbers,
                },
            )?;
        }
        Ok(Some((threads, reducer)))
    };
    let (mut lanes, mut too_deep) = (Vec::new(), false);
    run.for_each_rank(reduce, |rank, reduced| {
        let Some((threads, reducer)) = reduced else {
            return Ok(());
        };
        too_deep |= reducer.too_deep;
        for (thread, rows) in threads.into_iter().zip(reducer.lanes) {
            lanes.push(Lane {
                label: lane_label(run, rank, thread),
                rows,
                grain: reducer.grain,
            });
        }
        Ok(())
    })?;
    let notices = notices(run, &lanes, too_deep);
    Ok(Some(Timeline { lanes, notices }))
}

/// The main thread, then those with the most calls, in their own order.
fn busiest_threads(rank: &Rank, most: usize) -> Vec<usize> {
    let main = rank.main_thread();
    let calls = |thread: usize| rank.threads[thread].call_count();
    let mut threads = Vec::from_iter((0..rank.threads.len()).filter(|&thread| calls(thread) > 0));
    threads.sort_by_cached_key(|&thread| (Some(thread) != main, std::cmp::Reverse(calls(thread))));
    threads.truncate(most);
    threads.sort_by_key(|&thread| (Some(thread) != main, thread));
    threads
}

fn lane_label(run: &Run, rank: &Rank, thread: usize) -> String {
    let name = shown(&rank.thread_label(thread));
    match (run.ranks().len(), rank.threads.len()) {
        (_, 1) => format!("rank {}", rank.id),
        (1, _) => name,
        _ => format!("rank {} · {name}", rank.id),
    }
}

fn notices(run: &Run, lanes: &[Lane], too_deep: bool) -> Vec<String> {
    let threads = run.ranks().iter().flat_map(|rank| &rank.threads);
    let threads = threads.filter(|thread| thread.call_count() > 0).count();
    let merged = lanes.iter().filter_map(|lane| lane.grain).max().map(|grain| {
        format!(
            "Reduced level of detail: of the {}, neighbours that together last up to {} are merged into one block, \
             marked ≈ and coloured by the region that leads it. Longer calls are drawn singly, and the figures \
             elsewhere count every call. For more detail, choose fewer ranks with --ranks.",
            counted(run.call_count(), "call"),
            duration(grain as f64),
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

struct Feed<'a> {
    reducer: &'a mut Reducer,
    lane: usize,
    origin: i64,
    numbers: &'a [u32],
}

impl Visitor for Feed<'_> {
    #[inline]
    fn opened(&mut self, call: &Open, outer: &[Open]) {
        let [start, end] = [call.start, call.end].map(|time| time.saturating_sub(self.origin));
        let region = self.numbers[call.region as usize];
        self.reducer
            .add(self.lane, outer.len(), Call { region, start, end });
    }
}
