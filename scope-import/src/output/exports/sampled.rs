//! Writing samples as they are read.

use std::io;

use scope_trace::ids::{FunctionId, RegionId, ThreadId};
use scope_trace::names::SourceLine;
use scope_trace::tree::Open;

use crate::analysis::pass::ThreadVisitor;
use crate::analysis::samples::{Join, RankStacks, Stacks};
use crate::error::Result;
use crate::run::{Rank, Run};

/// The single samples of one rank.
pub(super) struct Sampled<'a> {
    rank: &'a Rank,
    stacks: Stacks,
    named: RankStacks,
    pub period_ns: i64,
}

pub(super) struct NamedSample {
    pub time: i64,
    /// The innermost that was open.
    pub region: Option<RegionId>,
    /// The outermost first.
    pub functions: Vec<FunctionId>,
    /// The innermost line that is the program's own.
    pub line: Option<SourceLine>,
}

impl<'a> Sampled<'a> {
    pub(super) fn of(run: &Run, rank: &'a Rank) -> Result<Option<Self>> {
        let sampling = rank.sampled_extras()?.and_then(|extras| extras.sampling);
        Ok(sampling.map(|sampling| {
            let mut stacks = Stacks::default();
            Self {
                rank,
                named: stacks.add(run.names(), rank, &sampling.frames),
                stacks,
                period_ns: sampling.period_ns,
            }
        }))
    }

    /// Those that have samples.
    pub(super) fn threads(&self) -> impl Iterator<Item = ThreadId> {
        let threads = self.rank.thread_ids();
        threads.filter(|&thread| self.rank.thread(thread).sampled.count > 0)
    }

    /// Hands `sink` a thread's samples in order of time, as far as its first error.
    pub(super) fn walk(
        &self,
        thread: ThreadId,
        mut sink: impl FnMut(NamedSample) -> io::Result<()>,
    ) -> Result<()> {
        let mut join = Join::new(self.rank.samples(thread), |sample, call: Option<&Open>| {
            let stack = self.named.get(sample.stack);
            Ok(sink(NamedSample {
                time: sample.time,
                region: call.map(|call| call.region),
                functions: self.stacks.functions(stack),
                line: self.stacks.frame(stack).program_line.map(|it| it.line),
            })?)
        });
        self.rank.walk(thread, &mut join)?;
        join.finish()
    }

    /// Hands `sink` each function with the start and end of the time that it stayed on the stack, a
    /// sample standing for the period before it. Of those that end together, the outermost is first.
    pub(super) fn stays(
        &self,
        thread: ThreadId,
        mut sink: impl FnMut(FunctionId, i64, i64) -> io::Result<()>,
    ) -> Result<()> {
        let (mut open, mut latest) = (Vec::<(FunctionId, i64)>::new(), i64::MIN);
        self.walk(
            thread,
            |NamedSample {
                 time, functions, ..
             }| {
                // After a longer gap, the thread was in the kernel or off the CPU.
                let follows = time.saturating_sub(latest) / 2 < self.period_ns;
                let pairs = open.iter().zip(&functions).filter(|_| follows);
                let same = pairs
                    .take_while(|(open, function)| open.0 == **function)
                    .count();
                (open.drain(same..))
                    .try_for_each(|(function, start)| sink(function, start, latest))?;
                let start = if follows {
                    latest
                } else {
                    time.saturating_sub(self.period_ns)
                };
                open.extend(functions[same..].iter().map(|&function| (function, start)));
                latest = latest.max(time);
                Ok(())
            },
        )?;
        Ok(open
            .into_iter()
            .try_for_each(|(function, start)| sink(function, start, latest))?)
    }
}
