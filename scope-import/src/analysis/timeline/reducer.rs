//! Reduces a rank's calls to a bounded number of blocks, in one pass.
//!
//! Neighbours in a row become one block when together they span no more than the *grain*. The
//! grain starts at nothing and grows whenever the blocks exceed their budget, so a small run
//! stays exact and a call longer than the grain always does.

use scope_trace::Call;

use super::block::Block;

/// A thread's blocks: a row for each depth, each in order of time.
pub type Rows = Vec<Vec<Block>>;

pub struct Reducer {
    /// One for each thread.
    pub lanes: Vec<Rows>,
    /// `None` while every call has a block of its own.
    pub grain: Option<i64>,
    /// Whether calls were left out for being nested too deeply.
    pub too_deep: bool,
    depths: usize,
    budget: usize,
    /// The sizes of all blocks together.
    size: usize,
    /// The region of the latest call at each depth.
    latest: [u32; Self::DEPTHS],
}

impl Reducer {
    /// The deepest nesting that is shown.
    pub const DEPTHS: usize = 32;

    /// Keeps the blocks of `lanes` threads within `budget`, or 4 a lane if that is more.
    pub fn new(lanes: usize, budget: usize) -> Self {
        // Each row needs one block however large the grain, so rows must stay well under budget.
        let budget = budget.max(4 * lanes);
        Self {
            lanes: vec![Rows::new(); lanes],
            grain: None,
            too_deep: false,
            depths: (budget / (4 * lanes.max(1))).min(Self::DEPTHS),
            budget,
            size: 0,
            latest: [0; Self::DEPTHS],
        }
    }

    /// Adds a call with `depth` calls around it. Lanes come one after another, each in start order.
    #[inline]
    pub fn add(&mut self, lane: usize, mut depth: usize, call: Call) {
        let rows = &mut self.lanes[lane];
        // After crossing calls, the row of this depth can still be taken.
        while (rows.get(depth).and_then(|row| row.last())).is_some_and(|last| last.end > call.start)
        {
            depth += 1;
        }
        if depth >= self.depths {
            self.too_deep = true;
            return;
        }
        if depth >= rows.len() {
            rows.resize(depth + 1, Vec::new());
        }
        if let Some(above) = depth.checked_sub(1)
            && let Some(caller) = rows[above].last_mut()
        {
            let inside = call.end.min(caller.end).saturating_sub(call.start);
            caller.nest(self.latest[above], inside.max(0));
        }
        self.latest[depth] = call.region;
        let block = Block::of(call);
        match rows[depth].last_mut() {
            Some(last) if fits(last, &block, self.grain) => {
                self.size -= last.size();
                last.absorb(&block);
                self.size += last.size();
            }
            _ => {
                self.size += block.size();
                rows[depth].push(block);
            }
        }
        if self.size > self.budget {
            self.coarsen();
        }
    }

    /// Frees a quarter of the budget, which keeps the cost for each call constant.
    #[cold]
    fn coarsen(&mut self) {
        while self.size > self.budget / 4 * 3 && self.grain != Some(i64::MAX) {
            let grain = match self.grain {
                Some(grain) => grain.saturating_add(grain / 2 + 1),
                None => self.finest_useful_grain(),
            };
            self.grain = Some(grain);
            self.size = 0;
            for row in self.lanes.iter_mut().flatten() {
                row.dedup_by(|next, last| {
                    let merges = fits(last, next, Some(grain));
                    if merges {
                        last.absorb(next);
                    }
                    merges
                });
                self.size += row.iter().map(Block::size).sum::<usize>();
            }
        }
    }

    fn finest_useful_grain(&self) -> i64 {
        let pairs = self.lanes.iter().flatten().flat_map(|row| row.windows(2));
        let spans = pairs.map(|pair| pair[1].end.saturating_sub(pair[0].start));
        spans.min().unwrap_or(0)
    }
}

#[inline]
fn fits(last: &Block, next: &Block, grain: Option<i64>) -> bool {
    grain.is_some_and(|grain| next.end.saturating_sub(last.start) <= grain)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::timeline::NO_REGION;

    fn call(region: u32, start: i64, end: i64) -> Call {
        Call { region, start, end }
    }

    #[test]
    fn calls_within_the_budget_stay_exact() {
        let mut reducer = Reducer::new(1, 100);
        (0..100).for_each(|at| reducer.add(0, 0, call(0, at, at + 1)));
        assert_eq!((reducer.lanes[0][0].len(), reducer.grain), (100, None));
    }

    #[test]
    fn merging_keeps_the_counts_the_busy_time_and_the_long_calls() {
        let mut reducer = Reducer::new(1, 100);
        let mut now = 0;
        for at in 0..100_000 {
            let (region, length) = match at {
                50_000 => (2, 200_000),
                _ if at % 2 == 0 => (0, 2),
                _ => (1, 8),
            };
            reducer.add(0, 0, call(region, now, now + length));
            now += length + 1;
        }
        let row = &reducer.lanes[0][0];
        assert!((12..=50).contains(&row.len()), "{} blocks", row.len());
        assert_eq!(row.iter().map(|block| block.calls).sum::<u64>(), 100_000);
        let time = |region| sums(row, region).0;
        assert_eq!([0, 1, 2].map(time), [2 * 49_999, 8 * 50_000, 200_000]);
        let long = row.iter().find(|block| block.parts()[0].region == 2);
        assert_eq!(long.map(|block| block.calls), Some(1));
    }

    /// A region's total and own time in a row.
    fn sums(row: &[Block], region: u32) -> (i64, i64) {
        let parts = row.iter().flat_map(Block::parts);
        let parts = parts.filter(|part| part.region == region);
        parts.fold((0, 0), |(total, own), part| {
            (total + part.total, own + part.own)
        })
    }

    #[test]
    fn merged_callers_keep_their_own_times_apart() {
        let mut reducer = Reducer::new(1, 40);
        for start in (0..200_000).step_by(20) {
            reducer.add(0, 0, call(0, start, start + 10));
            reducer.add(0, 1, call(2, start, start + 9));
            reducer.add(0, 0, call(1, start + 10, start + 20));
        }
        let times = [0, 1].map(|region| sums(&reducer.lanes[0][0], region));
        assert_eq!(times, [(100_000, 10_000), (100_000, 100_000)]);
    }

    #[test]
    fn a_large_region_keeps_its_time_among_a_crowd_of_small_ones() {
        let mut reducer = Reducer::new(1, 20);
        for at in 0..60_000 {
            let region = if at % 4 == 3 { 0 } else { 1 + at % 97 };
            reducer.add(0, 0, call(region as u32, 10 * at, 10 * at + 10));
        }
        let row = &reducer.lanes[0][0];
        let all = row.iter().flat_map(Block::parts).map(|part| part.total);
        assert_eq!((sums(row, 0).0, all.sum::<i64>()), (150_000, 600_000));
        assert!(sums(row, NO_REGION).0 > 400_000);
    }

    #[test]
    fn crossing_calls_never_overlap_in_a_row() {
        let mut reducer = Reducer::new(1, 100);
        reducer.add(0, 0, call(0, 0, 10));
        reducer.add(0, 1, call(1, 5, 20));
        reducer.add(0, 1, call(2, 12, 14));
        let regions = Vec::from_iter(reducer.lanes[0].iter().map(|row| row[0].parts()[0].region));
        assert_eq!(regions, [0, 1, 2]);
    }

    #[test]
    fn calls_nested_too_deeply_are_left_out_and_noted() {
        let mut reducer = Reducer::new(1, 1000);
        (0..40).for_each(|depth| reducer.add(0, depth, call(0, depth as i64, 100)));
        assert_eq!(
            (reducer.lanes[0].len(), reducer.too_deep),
            (Reducer::DEPTHS, true)
        );
    }
}
