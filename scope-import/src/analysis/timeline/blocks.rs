//! Reduces a rank's calls to a bounded number of blocks, in one pass.
//!
//! Neighbours in a row become one block when together they span no more than the *grain*. The
//! grain starts at nothing and grows whenever the blocks exceed their budget, so a small run
//! stays exact and a call longer than the grain always does.

use scope_trace::Call;

/// One call, or a run of short ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Block {
    pub start: i64,
    pub end: i64,
    pub calls: u64,
    /// The time inside the calls.
    pub busy: i64,
    /// Regions and their times, as a Misra-Gries summary: exact for up to four regions, and beyond
    /// that sure to hold any that took over a fifth of the time.
    leaders: [(u32, i64); 4],
}

impl Block {
    /// The region that took the most time.
    pub fn region(&self) -> u32 {
        let leader = self.leaders.iter().max_by_key(|&&(_, time)| time);
        leader.map_or(0, |&(region, _)| region)
    }

    /// Gives its regions other numbers.
    pub fn renumber(&mut self, number: impl Fn(u32) -> u32) {
        self.leaders
            .iter_mut()
            .for_each(|(region, _)| *region = number(*region));
    }

    /// The part of the block that is inside calls.
    pub fn filled(&self) -> f64 {
        self.busy.max(1) as f64 / self.end.saturating_sub(self.start).max(1) as f64
    }

    fn absorb(&mut self, next: &Self) {
        self.end = next.end;
        self.calls += next.calls;
        self.busy += next.busy;
        for &(region, time) in next.leaders.iter().filter(|&&(_, time)| time > 0) {
            self.credit(region, time);
        }
    }

    fn credit(&mut self, region: u32, time: i64) {
        if let Some(known) = self.leaders.iter_mut().find(|known| known.0 == region) {
            known.1 += time;
            return;
        }
        let cut = self
            .leaders
            .iter()
            .fold(time, |least, known| least.min(known.1));
        self.leaders.iter_mut().for_each(|known| known.1 -= cut);
        if let Some(free) = self.leaders.iter_mut().find(|known| known.1 == 0) {
            *free = (region, time - cut);
        }
    }
}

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
    blocks: usize,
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
            blocks: 0,
        }
    }

    /// Adds a call with `depth` calls around it. A lane's calls must come in start order.
    #[inline]
    pub fn add(&mut self, lane: usize, mut depth: usize, Call { region, start, end }: Call) {
        let rows = &mut self.lanes[lane];
        // After crossing calls, the row of this depth can still be taken.
        while (rows.get(depth).and_then(|row| row.last())).is_some_and(|last| last.end > start) {
            depth += 1;
        }
        if depth >= self.depths {
            self.too_deep = true;
            return;
        }
        if depth >= rows.len() {
            rows.resize(depth + 1, Vec::new());
        }
        let busy = end.saturating_sub(start);
        let block = Block {
            start,
            end,
            calls: 1,
            busy,
            leaders: [(region, busy), (region, 0), (region, 0), (region, 0)],
        };
        match rows[depth].last_mut() {
            Some(last) if fits(last, &block, self.grain) => last.absorb(&block),
            _ => {
                rows[depth].push(block);
                self.blocks += 1;
                if self.blocks > self.budget {
                    self.coarsen();
                }
            }
        }
    }

    /// Frees a quarter of the budget, which keeps the cost for each call constant.
    #[cold]
    fn coarsen(&mut self) {
        while self.blocks > self.budget / 4 * 3 && self.grain != Some(i64::MAX) {
            let grain = match self.grain {
                Some(grain) => grain.saturating_add(grain / 2 + 1),
                None => self.finest_useful_grain(),
            };
            self.grain = Some(grain);
            self.blocks = 0;
            for row in self.lanes.iter_mut().flatten() {
                row.dedup_by(|next, last| {
                    let merges = fits(last, next, Some(grain));
                    if merges {
                        last.absorb(next);
                    }
                    merges
                });
                self.blocks += row.len();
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
        assert!((25..=100).contains(&row.len()), "{} blocks", row.len());
        assert_eq!(row.iter().map(|block| block.calls).sum::<u64>(), 100_000);
        assert_eq!(
            row.iter().map(|block| block.busy).sum::<i64>(),
            now - 100_000
        );
        let others = row.iter().filter(|block| block.region() != 1);
        let others = Vec::from_iter(others.map(|block| (block.region(), block.calls, block.busy)));
        assert_eq!(others, [(2, 1, 200_000)]);
    }

    #[test]
    fn a_merged_block_takes_the_region_with_the_most_time_even_without_a_majority() {
        let mut reducer = Reducer::new(1, 20);
        for at in 0..6000 {
            let region = at as usize % 6;
            let length = [3, 9, 6, 5, 2, 1][region];
            reducer.add(0, 0, call(region as u32, 10 * at, 10 * at + length));
        }
        let mut long = reducer.lanes[0][0]
            .iter()
            .filter(|block| block.calls > 60)
            .peekable();
        assert!(long.peek().is_some() && long.all(|block| block.region() == 1));
    }

    #[test]
    fn crossing_calls_never_overlap_in_a_row() {
        let mut reducer = Reducer::new(1, 100);
        reducer.add(0, 0, call(0, 0, 10));
        reducer.add(0, 1, call(1, 5, 20));
        reducer.add(0, 1, call(2, 12, 14));
        let regions = Vec::from_iter(reducer.lanes[0].iter().map(|row| row[0].region()));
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
