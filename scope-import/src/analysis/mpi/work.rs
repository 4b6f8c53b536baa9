//! What each thread did between the MPI calls that it has messages in.
//!
//! A wait is explained by comparing what two threads did since they last met. They can meet only
//! in such calls, so the time between two of them is kept as a sum for each region.

use rustc_hash::FxHashMap;
use scope_trace::ids::{FunctionId, RegionId};

use super::parties::Party;
use super::sorter::{pair, time, unpair, word};

pub(super) const WORDS: usize = 5;

/// The innermost open region, or `None` outside all of them.
pub(super) type Activity = Option<RegionId>;

/// The time that a thread spent on one activity between two moments.
#[derive(Clone, Copy, Debug)]
pub(super) struct Work {
    pub party: Party,
    pub from: i64,
    pub to: i64,
    pub activity: Activity,
    /// With a function, `ns` is what its samples stand for, and is also in the record without one.
    pub function: Option<FunctionId>,
    pub ns: i64,
}

impl Work {
    /// As words that sort by its end.
    pub(super) fn pack(&self) -> [u64; WORDS] {
        let what = pair(
            self.activity.map_or(u32::MAX, |region| region.0),
            self.function.map_or(u32::MAX, |function| function.0),
        );
        let [to, from, ns] = [self.to, self.from, self.ns].map(word);
        [to, self.party.0.into(), what, from, ns]
    }

    pub(super) fn unpack([to, party, what, from, ns]: [u64; WORDS]) -> Self {
        let (region, function) = unpair(what);
        Self {
            party: Party(party as u32),
            from: time(from),
            to: time(to),
            activity: (region != u32::MAX).then_some(RegionId(region)),
            function: (function != u32::MAX).then_some(FunctionId(function)),
            ns: time(ns),
        }
    }

    /// Its part from `from` to `to`, if it was spread evenly.
    pub(super) fn within(&self, from: i64, to: i64) -> i64 {
        let whole = self.to.saturating_sub(self.from);
        let part = self.to.min(to).saturating_sub(self.from.max(from));
        match part {
            ..=0 => 0,
            _ if part == whole => self.ns,
            _ => (i128::from(self.ns) * i128::from(part) / i128::from(whole)) as i64,
        }
    }
}

/// Adds up one thread's work, from one cut to the next.
pub(super) struct WorkSums {
    party: Party,
    since: i64,
    /// How far the thread's time is accounted for.
    now: i64,
    /// By region. It is touched for every call, which is too often for a hash table.
    by_region: Vec<i64>,
    touched: Vec<RegionId>,
    outside_ns: i64,
    sampled: FxHashMap<(Activity, FunctionId), i64>,
}

impl WorkSums {
    pub(super) fn new(party: Party, start: i64) -> Self {
        Self {
            party,
            since: start,
            now: start,
            by_region: Vec::new(),
            touched: Vec::new(),
            outside_ns: 0,
            sampled: FxHashMap::default(),
        }
    }

    #[inline]
    pub(super) fn ran(&mut self, region: RegionId, from: i64, to: i64) {
        self.pass_until(from);
        if to > self.now {
            if self.by_region.len() <= region.index() {
                self.by_region.resize(region.index() + 1, 0);
            }
            let ns = &mut self.by_region[region.index()];
            self.touched.extend((*ns == 0).then_some(region));
            *ns = ns.saturating_add(to.saturating_sub(self.now));
            self.now = to;
        }
    }

    pub(super) fn sampled(&mut self, activity: Activity, function: FunctionId, ns: i64) {
        let sum = self.sampled.entry((activity, function)).or_default();
        *sum = sum.saturating_add(ns);
    }

    /// Hands over all that was done until `time`.
    pub(super) fn cut(&mut self, time: i64, out: &mut Vec<[u64; WORDS]>) {
        self.pass_until(time);
        let (party, from, to) = (self.party, self.since, self.now);
        let mut add = |activity, function, ns| {
            let work = Work {
                party,
                from,
                to,
                activity,
                function,
                ns,
            };
            out.extend((ns > 0).then(|| work.pack()));
        };
        add(None, None, std::mem::take(&mut self.outside_ns));
        for region in self.touched.drain(..) {
            let ns = std::mem::take(&mut self.by_region[region.index()]);
            add(Some(region), None, ns);
        }
        if !self.sampled.is_empty() {
            for ((activity, function), ns) in self.sampled.drain() {
                add(activity, Some(function), ns);
            }
        }
        self.since = to;
    }

    #[inline]
    fn pass_until(&mut self, time: i64) {
        if time > self.now {
            let ns = time.saturating_sub(self.now);
            (self.outside_ns, self.now) = (self.outside_ns.saturating_add(ns), time);
        }
    }
}
