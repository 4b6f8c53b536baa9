//! The arguments that choose a window of time.

use std::ops::RangeInclusive;

use super::values::{moment, step_range};
use crate::error::{Error, Result};
use crate::run::{Choice, Run};

#[derive(Clone, Debug, Default, clap::Args)]
pub(crate) struct Window {
    /// Leave out what comes before this time from the run's start, such as 1.5s or 200ms
    #[arg(long, value_name = "TIME", value_parser = moment, conflicts_with_all = ["steps", "within"])]
    from: Option<i64>,
    /// Leave out what comes after this time from the run's start
    #[arg(long, value_name = "TIME", value_parser = moment, conflicts_with_all = ["steps", "within"])]
    to: Option<i64>,
    /// Use only these time steps, such as 10-20, 10- or 10
    #[arg(long, value_name = "A-B", value_parser = step_range, allow_hyphen_values = true)]
    steps: Option<RangeInclusive<i64>>,
    /// Use only what happens during the calls of this region
    #[arg(long, value_name = "REGION", conflicts_with = "steps")]
    within: Option<String>,
    /// Take each call of this region as a frame, in place of any that were recorded
    #[arg(long, value_name = "REGION")]
    frame_region: Option<String>,
}

impl Window {
    pub(crate) fn frame_region(&self) -> Option<&str> {
        self.frame_region.as_deref()
    }

    /// Whether `--frame-region` was given for something else than `--steps`.
    pub(crate) fn asks_for_frames(&self) -> bool {
        self.frame_region.is_some() && self.steps.is_none()
    }

    /// For a command that shows no steps.
    pub(crate) fn refuse_idle_frame_region(&self) -> Result<()> {
        if self.asks_for_frames() {
            return Err(Error::usage(
                "here, --frame-region only says what --steps counts",
            ));
        }
        Ok(())
    }

    /// The same moments, in a run that starts `ns` earlier.
    pub(crate) fn later_by(&self, ns: i64) -> Self {
        let [from, to] = [self.from, self.to].map(|time| Some(time?.saturating_add(ns)));
        Self {
            from,
            to,
            ..self.clone()
        }
    }

    pub(crate) fn apply(&self, run: &mut Run) -> Result<()> {
        let choice = match self.clone() {
            Self {
                steps: Some(numbers),
                frame_region,
                ..
            } => Choice::Steps {
                numbers,
                frame_region,
            },
            Self {
                within: Some(name), ..
            } => Choice::Within(name),
            Self {
                from: None,
                to: None,
                ..
            } => return Ok(()),
            Self { from, to, .. } => Choice::Times { from, to },
        };
        run.narrow(&choice)
    }
}
