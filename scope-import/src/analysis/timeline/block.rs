//! What the timeline draws: a call, or a run of short calls with the time of each region in it.

use std::cmp::Reverse;
use std::iter;

use scope_trace::Call;

/// The region of time whose region is not shown.
pub const NO_REGION: u32 = u32::MAX;

/// A block's parts are exact for up to this many regions.
const TRACKED: usize = 16;
/// How many regions a block names.
const NAMED: usize = 8;

/// One call, or a run of short ones.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    pub start: i64,
    pub end: i64,
    pub calls: u64,
    /// Apart from the others, so that a block of one region allocates nothing.
    first: Tally,
    others: Vec<Tally>,
    /// The time of the regions that lost their tally to another.
    rest: Part,
}

/// A region's time in a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part {
    pub region: u32,
    pub total: i64,
    /// Without the calls in the row below.
    pub own: i64,
}

/// When there are too many regions, a new one takes over the weakest tally and inherits its
/// strength, as in the Space-Saving algorithm. A region with a sixteenth of the time so keeps its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Tally {
    part: Part,
    strength: i64,
}

impl Part {
    fn new(region: u32, time: i64) -> Self {
        Self {
            region,
            total: time,
            own: time,
        }
    }

    fn add(&mut self, other: Self) {
        self.total += other.total;
        self.own += other.own;
    }
}

impl Block {
    pub(super) fn of(Call { region, start, end }: Call) -> Self {
        let part = Part::new(region, end.saturating_sub(start));
        Self {
            start,
            end,
            calls: 1,
            first: Tally {
                part,
                strength: part.total,
            },
            others: Vec::new(),
            rest: Part::new(NO_REGION, 0),
        }
    }

    fn tallies(&mut self) -> impl Iterator<Item = &mut Tally> {
        iter::once(&mut self.first).chain(&mut self.others)
    }

    /// The regions that took the most time, the largest first, and then all others as [`NO_REGION`].
    /// There is always one.
    pub fn parts(&self) -> Vec<Part> {
        let tallies = iter::once(&self.first).chain(&self.others);
        let mut parts = Vec::from_iter(tallies.map(|tally| tally.part));
        parts.sort_by_key(|part| (part.region == NO_REGION, Reverse(part.total)));
        let named = parts
            .iter()
            .take(NAMED)
            .filter(|part| part.region != NO_REGION);
        let mut rest = self.rest;
        parts.drain(named.count()..).for_each(|part| rest.add(part));
        parts.extend((rest.total > 0 || parts.is_empty()).then_some(rest));
        parts
    }

    /// The fraction of the block that a part fills.
    pub fn share(&self, part: &Part) -> f64 {
        match self.end.saturating_sub(self.start) {
            0 => 1.0 / (1 + self.others.len()) as f64,
            length => part.total as f64 / length as f64,
        }
    }

    /// Gives its regions other numbers.
    pub fn renumber(&mut self, number: impl Fn(u32) -> u32) {
        self.tallies()
            .for_each(|tally| tally.part.region = number(tally.part.region));
    }

    /// The room that it takes in a page, from 1 for a single call to 3.
    pub(super) fn size(&self) -> usize {
        1 + self.others.len().div_ceil(2).min(2)
    }

    pub(super) fn absorb(&mut self, next: &Self) {
        self.end = next.end;
        self.calls += next.calls;
        self.rest.add(next.rest);
        for &tally in iter::once(&next.first).chain(&next.others) {
            self.credit(tally);
        }
    }

    fn credit(&mut self, new: Tally) {
        if let Some(known) = self.tally_of(new.part.region) {
            known.part.add(new.part);
            known.strength += new.strength;
        } else if 1 + self.others.len() < TRACKED {
            self.others.push(new);
        } else {
            let weaker = |a: &&mut Tally, b: &&mut Tally| a.strength.cmp(&b.strength);
            let weakest = self.others.iter_mut().min_by(weaker);
            let weakest = weakest.filter(|it| it.strength < self.first.strength);
            let weakest = weakest.unwrap_or(&mut self.first);
            self.rest.add(weakest.part);
            weakest.part = new.part;
            weakest.strength += new.strength;
        }
    }

    fn tally_of(&mut self, region: u32) -> Option<&mut Tally> {
        self.tallies().find(|tally| tally.part.region == region)
    }

    /// Takes a nested call's time from the own time of its caller, which is this block's last call.
    pub(super) fn nest(&mut self, caller: u32, time: i64) {
        if let Some(tally) = self.tally_of(caller) {
            tally.part.own -= time;
        }
    }
}
