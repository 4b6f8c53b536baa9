//! The pass itself.

use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;
use scope_trace::ids::ThreadId;
use scope_trace::tree::Node;

use super::visitors::{Analysis, RankVisitor, ThreadVisitor};
use crate::analysis::links::Links;
use crate::error::Result;
use crate::run::{Rank, Run};

/// The call tree of each of a rank's threads, and what ties them together if anything does.
type Trees = (Vec<Vec<Node>>, Option<Links>);

/// Reads every call once. `gather` gets the ranks in order.
pub(crate) fn read(run: &Run, analysis: &impl Analysis, gather: impl FnMut(Trees)) -> Result<()> {
    read_inferring(run, run.infers_parents, analysis, gather)
}

/// The same, whether or not the run itself `infers` parents.
pub(crate) fn read_inferring(
    run: &Run,
    infers: bool,
    analysis: &impl Analysis,
    mut gather: impl FnMut(Trees),
) -> Result<()> {
    run.for_each_rank(
        |rank| {
            let links = Links::of(run, rank, infers)?;
            Ok((read_threads(rank, links.as_ref(), analysis)?, links))
        },
        |_, trees| {
            gather(trees);
            Ok(())
        },
    )
}

/// Reads the calls of one rank again, for an analysis that does not look at their nodes.
pub(crate) fn read_rank(rank: &Rank, analysis: &impl Analysis) -> Result<()> {
    read_threads(rank, None, analysis).map(drop)
}

fn read_threads(
    rank: &Rank,
    links: Option<&Links>,
    analysis: &impl Analysis,
) -> Result<Vec<Vec<Node>>> {
    let of_rank = analysis.begin(rank)?;
    let read_thread = |thread: ThreadId| {
        let mut visitor = of_rank.visitor(thread);
        let tree = match (links, visitor.is_idle()) {
            (Some(links), _) => links.walk(rank, thread, &mut visitor)?,
            (None, true) => rank.walk(thread, &mut ())?,
            (None, false) => rank.walk(thread, &mut visitor)?,
        };
        visitor.finish().map(|()| tree.nodes().to_vec())
    };
    let threads = rank.thread_ids();
    let trees = match rank.main_thread().filter(|_| of_rank.takes_turns()) {
        Some(main) => {
            let others = threads.filter(|&thread| thread != main).map(read_thread);
            let mut trees = others.collect::<Result<Vec<_>>>()?;
            trees.insert(main.index(), read_thread(main)?);
            trees
        }
        None => Vec::from_iter(threads)
            .into_par_iter()
            .map(read_thread)
            .collect::<Result<_>>()?,
    };
    of_rank.finish()?;
    Ok(trees)
}

/// Locks what visitors share. A panic in one of them ends the pass, so poison says nothing new.
pub(crate) fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What visitors shared, once they have finished.
pub(crate) fn unlocked<T>(shared: Mutex<T>) -> T {
    shared.into_inner().unwrap_or_else(PoisonError::into_inner)
}
