//! The analysis that counts samples in the pass, and names their stacks after it.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use rustc_hash::FxHashMap;
use scope_trace::ids::{NodeId, RankId, ThreadId};
use scope_trace::side::Sample;
use scope_trace::tree::Open;
use scope_trace::{Extras, Module};

use super::join::Join;
use super::model::{Count, Samples};
use super::stacks::Stacks;
use super::tally::Tally;
use crate::analysis::pass::{Analysis, RankVisitor, ThreadVisitor, locked, unlocked};
use crate::analysis::profile::Profile;
use crate::error::Result;
use crate::run::{Rank, Run, Thread};

/// A thread's samples, by the node of its own tree and the stack of its own rank.
type RawCounts = FxHashMap<(Option<NodeId>, u32), u64>;

/// The analysis that gives [`Samples`].
pub(crate) struct SampleCounter<'a> {
    run: &'a Run,
    /// By the rank's id, and then by thread.
    ranks: Mutex<BTreeMap<RankId, Vec<RawCounts>>>,
}

impl<'a> SampleCounter<'a> {
    /// `None` if the run was not sampled.
    pub(crate) fn new(run: &'a Run) -> Option<Self> {
        run.is_sampled().then(|| Self {
            run,
            ranks: Mutex::default(),
        })
    }

    /// `profile` is that of the same pass.
    pub(crate) fn into_samples(self, profile: &Profile) -> Result<Samples> {
        let mut raw = unlocked(self.ranks);
        let (mut stacks, mut built) = (Stacks::default(), BTreeMap::new());
        let (mut counts, mut unseen_ns) = (Vec::new(), 0_i64);
        for (index, rank) in self.run.ranks().iter().enumerate() {
            let Some(Extras {
                sampling: Some(sampling),
                modules,
                ..
            }) = rank.sampled_extras()?
            else {
                continue;
            };
            let named = stacks.add(self.run.names(), rank, &sampling.frames);
            built.extend(modules.iter().filter_map(build_time));
            let mut threads = raw.remove(&rank.id()).unwrap_or_default();
            let places = Vec::from_iter(rank.threads.iter().map(Thread::summary_places));
            for it in &sampling.folded {
                let node = it
                    .node
                    .and_then(|node| places[it.thread as usize][node as usize]);
                let count = threads[it.thread as usize].entry((node, it.stack));
                let count = count.or_default();
                *count = count.saturating_add(it.count);
            }
            for (thread, raw) in rank.thread_ids().zip(threads) {
                let nodes = &profile.ranks[index].nodes[thread.index()];
                let mut sums = BTreeMap::<_, Tally>::new();
                for ((node, stack), samples) in raw.into_iter().filter(|it| it.1 > 0) {
                    let node = node.and_then(|node| nodes[node.index()]);
                    *sums.entry((node, named.get(stack))).or_default() +=
                        Tally::of(samples, sampling.period_ns);
                }
                counts.extend(sums.into_iter().map(|((node, stack), tally)| Count {
                    rank: index,
                    thread,
                    node,
                    stack,
                    tally,
                }));
            }
            let seen = rank.threads.iter().map(|thread| thread.sampled.cpu_ns);
            let unseen = seen.fold(sampling.process_cpu_ns, i64::saturating_sub);
            unseen_ns = unseen_ns.saturating_add(unseen.max(0));
        }
        let cut = counts.iter().filter(|it| stacks.frame(it.stack).is_cut);
        Ok(Samples {
            all: counts.iter().map(|count| count.tally).sum(),
            cut: cut.map(|count| count.tally).sum(),
            stacks,
            built,
            counts,
            unseen_ns,
        })
    }
}

/// Reproducible builds date every file to the first day of 1970, which says nothing.
fn build_time(module: &Module) -> Option<(String, SystemTime)> {
    let age = Duration::from_nanos(module.modified_ns.try_into().ok()?);
    let name = module.path.file_name()?.to_string_lossy().into_owned();
    (age.as_secs() > 24 * 3600).then(|| (name, SystemTime::UNIX_EPOCH + age))
}

impl Run {
    /// Reads the calls and the samples, for a command that needs nothing else of the pass.
    pub(crate) fn profile_and_samples(&self) -> Result<(Profile, Option<Samples>)> {
        let counter = SampleCounter::new(self);
        let profile = self.profile_with(&counter)?;
        let samples = counter.map(|it| it.into_samples(&profile)).transpose()?;
        Ok((profile, samples))
    }
}

impl Analysis for SampleCounter<'_> {
    fn begin<'a>(&'a self, rank: &'a Rank) -> Result<impl RankVisitor> {
        Ok(RankCounter {
            all: self,
            rank,
            threads: rank.threads.iter().map(|_| Mutex::default()).collect(),
        })
    }
}

struct RankCounter<'a> {
    all: &'a SampleCounter<'a>,
    rank: &'a Rank,
    threads: Vec<Mutex<RawCounts>>,
}

impl RankVisitor for RankCounter<'_> {
    fn visitor(&self, thread: ThreadId) -> impl ThreadVisitor {
        let mut counts = locked(&self.threads[thread.index()]);
        let count = move |sample: Sample, call: Option<&Open>| {
            let node = call.map(|call| call.node);
            *counts.entry((node, sample.stack)).or_default() += 1;
            Ok(())
        };
        Join::new(self.rank.samples(thread), count)
    }

    fn finish(self) -> Result<()> {
        let threads = self.threads.into_iter().map(unlocked).collect();
        locked(&self.all.ranks).insert(self.rank.id(), threads);
        Ok(())
    }
}
