//! Narrows a run to a window, so that everything after it sees a shorter run and nothing else.
//!
//! Each rank gets the periods that it has in the window. A call that crosses the edge of one is
//! cut there. Time in which no rank has a period is taken out, as here for `--within solve`:
//!
//! ```text
//! rank 0   |solve |  io  |solve|          |solve |  |solve|
//! rank 1   |solve   | io |solve|    ->    |solve   ||solve|
//! ```

use std::ops::RangeInclusive;
use std::sync::Arc;

use rayon::prelude::*;
use scope_trace::Frame;
use scope_trace::table::units::{count, duration};

use super::model::Run;
use super::recount::recount;
use super::window::{Choice, RANK_TIME, Window};
use crate::error::{Error, Result};
use crate::input::{Axis, Clip, Periods, RANKS_AT_ONCE, ThreadClip};

/// The calls of the region of `--within` are held in memory, at some 60 bytes each.
const MOST_PERIODS: u64 = 10_000_000;

/// What a choice comes to for one run.
struct Plan {
    description: String,
    /// For each rank, its periods and those of the threads that have their own.
    ranks: Vec<(Periods, Vec<Option<Periods>>)>,
    /// What else tells the user where the run has calls.
    hint: String,
}

impl Run {
    /// Refuses a window that would hold no call.
    pub(crate) fn narrow(&mut self, choice: &Choice) -> Result<()> {
        self.require_calls("a window")?;
        let Plan {
            mut description,
            ranks,
            hint,
        } = match choice {
            Choice::Times { from, to } => self.between(*from, *to),
            Choice::Steps {
                numbers,
                frame_region,
            } => self.of_steps(numbers, frame_region.as_deref())?,
            Choice::Within(name) => self.within(name)?,
        };
        let (label, length) = (&self.label, duration(self.wall_ns() as f64));
        let empty = Error::usage(format!(
            "the window ({description}) holds no call: {label} runs from 0 to {length}{hint}"
        ));
        let axis = Arc::new(Axis::new(
            ranks
                .iter()
                .flat_map(|(periods, _)| periods.iter())
                .collect(),
        ));
        let Some(span) = axis.span() else {
            return Err(empty);
        };

        let _progress = self.progress("narrowing");
        let clips = ranks
            .into_iter()
            .zip(&self.ranks)
            .map(|((periods, own), rank)| {
                let mut threads = Vec::from_iter(own.into_iter().map(|own| ThreadClip {
                    own,
                    ..ThreadClip::default()
                }));
                threads.resize_with(rank.threads.len(), ThreadClip::default);
                let cuts_steps = matches!(choice, Choice::Within(_));
                Clip {
                    periods,
                    axis: axis.clone(),
                    lifetime: rank.span(),
                    cuts_steps,
                    threads,
                }
            });
        let mut clips = Vec::from_iter(clips).into_iter();
        let mut has_all_records = true;
        for batch in self.ranks.chunks_mut(RANKS_AT_ONCE) {
            let batch = Vec::from_iter(batch.iter_mut().zip(&mut clips));
            let recounted = batch
                .into_par_iter()
                .map(|(rank, clip)| recount(rank, clip));
            has_all_records &= recounted.try_reduce(|| true, |a, b| Ok(a && b))?;
        }
        if self.is_empty() {
            return Err(empty);
        }

        for rank in &mut self.ranks {
            let periods = rank.clip.iter().flat_map(Clip::shown_periods);
            let ns: i64 = periods.map(|period| period.end - period.start).sum();
            rank.metadata.insert(RANK_TIME.to_owned(), ns.to_string());
        }
        if !has_all_records {
            self.notes.push("the input has its futures or its MPI traffic only as totals, which the window leaves out".to_owned());
        }
        if let Some(outer) = &self.window {
            description += &format!(", of {}", outer.description);
        }
        let window = Window { description, span };
        self.metadata.extend(window.metadata());
        self.window = Some(window);
        Ok(())
    }

    /// How long a rank was in the window, as a mean over the ranks.
    pub(crate) fn time_in_window(&self) -> Option<f64> {
        let times = self
            .ranks
            .iter()
            .map(|it| Some(it.time_in_window()? as f64));
        let sum = times
            .sum::<Option<f64>>()
            .filter(|_| self.window.is_some())?;
        Some(sum / self.ranks.len().max(1) as f64)
    }

    fn between(&self, from: Option<i64>, to: Option<i64>) -> Plan {
        let span = self.span();
        let moment = |time: i64| span.start.saturating_add(time).min(span.end);
        let period = from.map_or(span.start, moment)..to.map_or(span.end, moment);
        let periods = Periods::from_iter(Some(period).filter(|period| !period.is_empty()));
        // Not rounded, since `check` tells windows apart by their descriptions.
        let words = |time: Option<i64>, otherwise: &str| {
            time.map_or(otherwise.to_owned(), |ns| format!("{} s", ns as f64 / 1e9))
        };
        Plan {
            description: format!(
                "from {} to {}",
                words(from, "the start"),
                words(to, "the end")
            ),
            ranks: vec![(periods, Vec::new()); self.ranks.len()],
            hint: String::new(),
        }
    }

    fn of_steps(&self, numbers: &RangeInclusive<i64>, frame_region: Option<&str>) -> Result<Plan> {
        let region = match frame_region {
            Some(name) => Some(self.require_region("--frame-region", name)?),
            None if self.has_frames() => None,
            None => Some(self.likeliest_step()?.ok_or_else(|| self.no_frames(None))?),
        };
        let is_chosen = |frame: &Frame| numbers.contains(&frame.step);
        let (mut ranks, mut present, mut chosen) = (Vec::new(), None, None);
        self.for_each_rank(
            |rank| {
                let frames = rank.steps(region)?.list;
                // Step numbers can start over, and then the chosen ones come more than once.
                let stretches = frames.chunk_by(|a, b| is_chosen(a) == is_chosen(b));
                let stretches = stretches.filter(|frames| is_chosen(&frames[0]));
                let periods = stretches.map(|frames| frames[0].start..frames[frames.len() - 1].end);
                let steps = || frames.iter().map(|frame| frame.step);
                Ok((
                    Periods::from_iter(periods),
                    extremes(steps()),
                    extremes(steps().filter(|step| numbers.contains(step))),
                ))
            },
            |_, (periods, all, wanted)| {
                ranks.push((periods, Vec::new()));
                present = extremes([present, all].into_iter().flatten().flatten());
                chosen = extremes([chosen, wanted].into_iter().flatten().flatten());
                Ok(())
            },
        )?;
        let present = present.ok_or_else(|| self.no_frames(frame_region))?;
        let mut description = steps_in_words(chosen.unwrap_or([*numbers.start(), *numbers.end()]));
        if let Some(region) = region {
            description += &format!(", each a call of {}", self.name_of(region));
        }
        Ok(Plan {
            description,
            ranks,
            hint: format!(", and has {}", steps_in_words(present)),
        })
    }

    fn within(&self, name: &str) -> Result<Plan> {
        let region = self.require_region("--within", name)?;
        let slices = self
            .ranks
            .iter()
            .flat_map(|rank| &rank.threads)
            .flat_map(|thread| &thread.slices);
        let calls: u64 = slices
            .filter(|slice| slice.region == region)
            .map(|slice| slice.calls)
            .sum();
        if calls > MOST_PERIODS {
            let (most, calls) = (count(MOST_PERIODS), count(calls));
            return Err(Error::usage(format!(
                "--within takes a region of up to {most} calls, and {name:?} has {calls}; name one of its callers, or fewer --ranks"
            )));
        }
        let mut ranks = Vec::new();
        self.for_each_rank(
            |rank| {
                rank.thread_ids()
                    .map(|thread| rank.periods_in(region, thread))
                    .collect::<Result<Vec<_>>>()
            },
            |_, threads| {
                let periods = threads.iter().flat_map(Periods::iter).collect();
                let own = threads
                    .into_iter()
                    .map(|own| Some(own).filter(|own| own.iter().next().is_some()));
                ranks.push((periods, own.collect()));
                Ok(())
            },
        )?;
        Ok(Plan {
            description: format!("within {name}"),
            ranks,
            hint: String::new(),
        })
    }
}

fn extremes(steps: impl Iterator<Item = i64>) -> Option<[i64; 2]> {
    steps
        .map(|step| [step; 2])
        .reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}

fn steps_in_words([first, last]: [i64; 2]) -> String {
    match last {
        i64::MAX => format!("steps from {first}"),
        _ if first == last => format!("step {first}"),
        _ => format!("steps {first}-{last}"),
    }
}
