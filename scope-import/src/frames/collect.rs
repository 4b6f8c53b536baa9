//! Gathers a run's frames: those that it recorded, or the calls of one region.

use scope::__frames::{Declared, RankBuilder, RankSteps, Spool, Steps};
use scope::analysis::{FrameSplit, FrameTime};
use scope::trace::{Frame, Frames};

use crate::error::{Error, Result};
use crate::run::{Calls, Rank, Run};

/// The option that makes frames of a plain trace.
#[derive(Clone, Debug, Default, clap::Args)]
pub(crate) struct FrameRegion {
    /// Take each call of this region as a frame, in place of any that were recorded
    #[arg(long, value_name = "REGION")]
    frame_region: Option<String>,
}

impl FrameRegion {
    pub(crate) fn name(&self) -> Option<&str> {
        self.frame_region.as_deref()
    }
}

/// The frames of every rank, or nothing if no rank has any.
pub(super) fn collect(run: &Run, frame_region: Option<&str>) -> Result<Option<Steps>> {
    let region = frame_region
        .map(|name| find_region(run, name))
        .transpose()?;
    if region.is_none() && run.ranks().iter().all(|rank| rank.frame_count == 0) {
        return Ok(None);
    }
    let spool = Spool::default();
    let mut ranks = Vec::new();
    run.for_each_rank(
        |rank| collect_rank(run, rank, region, &spool),
        |rank, steps| {
            let mut declared = Declared::from_metadata(&rank.metadata);
            if region.is_some() {
                declared = declared.with_default_scalars();
            }
            ranks.push((steps, declared));
            Ok(())
        },
    )?;
    Ok(Some(Steps::new(spool, ranks)).filter(|steps| steps.total_frames() > 0))
}

/// The error for a command that cannot do without frames.
pub(super) fn no_frames(run: &Run, frame_region: Option<&str>) -> Error {
    let label = run.label();
    Error::usage(match frame_region {
        Some(name) => format!("{label} has no call of {name:?} on these ranks"),
        None => format!(
            "{label} has no frames; name the region that is one time step with --frame-region"
        ),
    })
}

/// The region that `--frame-region` names.
fn find_region(run: &Run, name: &str) -> Result<u32> {
    run.require_calls("--frame-region")?;
    run.find_region(name).ok_or_else(|| {
        // `step` is the natural thing to type for `heat::Solver::step`.
        let wanted = name.to_lowercase();
        let names = || run.regions().iter().map(|region| &region.name);
        let similar = names().filter(|other| other.to_lowercase().contains(&wanted));
        let mut shown = Vec::from_iter(similar.take(12));
        if shown.is_empty() {
            shown.extend(names().take(12));
        }
        let label = run.label();
        Error::usage(format!(
            "{label} has no region {name:?}; among its regions are {shown:?}"
        ))
    })
}

fn collect_rank(run: &Run, rank: &Rank, region: Option<u32>, spool: &Spool) -> Result<RankSteps> {
    let frames = of_rank(rank, region)?;
    let mut builder = RankBuilder::new(spool, rank.id, &frames);
    let mut add = |piece: FrameTime| {
        if run.shows(piece.region) {
            builder.add(piece);
        }
    };
    if rank.is_summary() {
        rank.frame_times(&frames)?.into_iter().for_each(add);
    } else if !frames.list.is_empty() {
        for thread in 0..rank.threads.len() {
            rank.walk(thread, &mut FrameSplit::new(&frames.list, &mut add))?;
        }
    }
    Ok(builder.finish(|region| run.name(region)))
}

/// The calls of `region` as frames, or else the frames that the rank recorded.
fn of_rank(rank: &Rank, region: Option<u32>) -> Result<Frames> {
    region.map_or_else(|| rank.frames(), |region| calls_as_frames(rank, region))
}

/// Calls that overlap, by recursion or on several threads, make one frame together.
fn calls_as_frames(rank: &Rank, region: u32) -> Result<Frames> {
    let mut list = Vec::new();
    for thread in &rank.threads {
        let slices = thread.slices.iter().filter(|slice| slice.region == region);
        let slices = Vec::from_iter(slices.copied());
        let mut calls = Calls::new(rank, &slices)?;
        while let Some(block) = calls.next_block()? {
            list.extend(block.iter().map(|call| Frame {
                step: 0,
                start: call.start,
                end: call.end,
            }));
        }
    }
    list.sort_by_key(|frame| frame.start);
    list.dedup_by(|later, frame| {
        let overlaps = later.start < frame.end;
        if overlaps {
            frame.end = frame.end.max(later.end);
        }
        overlaps
    });
    (0..)
        .zip(&mut list)
        .for_each(|(step, frame)| frame.step = step);
    Ok(Frames {
        list,
        ..Frames::default()
    })
}
