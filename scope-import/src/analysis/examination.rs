//! All that `inspect`, the report and the plots say about a run, from one pass over its calls.

use scope_trace::ids::RegionId;

use super::findings::{self, Finding, Subject};
use super::hang::Hang;
use super::idle::IdleWatcher;
use super::mpi::{self, MessageReader, MpiUse};
use super::openmp::{self, OpenMpUse};
use super::pass::{Analysis, Seldom};
use super::profile::{DurationCounter, Durations, Profile};
use super::samples::{SampleCounter, Samples};
use super::sites::{self, Site, SiteCounter};
use super::steps::{Series, StepWatcher};
use crate::error::Result;
use crate::run::Run;

/// The parts of an examination that cost enough to be a choice.
#[derive(Clone, Copy)]
pub(crate) struct Questions<'a> {
    pub durations: bool,
    /// The region whose calls are the steps, in place of any frames that were recorded.
    pub frame_region: Option<&'a str>,
    /// Whether a region that looks like the time step stands in, where there is neither.
    pub guesses_steps: bool,
}

pub(crate) struct Examination<'a> {
    pub run: &'a Run,
    pub profile: Profile,
    /// Empty unless they were asked for.
    pub durations: Durations,
    pub mpi: Option<MpiUse>,
    pub openmp: Option<OpenMpUse>,
    pub sites: Vec<Site>,
    pub hang: Hang,
    pub samples: Option<Samples>,
    pub series: Option<Series>,
    /// The region whose calls are the steps of `series`, unless the program recorded frames.
    pub step_region: Option<RegionId>,
    pub findings: Vec<Finding>,
}

impl<'a> Examination<'a> {
    /// Feeds `also` in the same pass.
    pub(crate) fn of(run: &'a Run, questions: Questions, also: impl Analysis) -> Result<Self> {
        let named = questions
            .frame_region
            .map(|name| run.require_region("--frame-region", name))
            .transpose()?;
        let has_steps = named.is_some() || run.has_frames();
        let guess = if questions.guesses_steps && !has_steps && !run.is_summary() {
            run.likeliest_step()?
        } else {
            None
        };

        let durations = questions.durations.then(DurationCounter::default);
        let messages = MessageReader::new(run).filter(|_| run.whole_job().is_none());
        let steps = StepWatcher::new(run, named.or(guess))?;
        let idle = IdleWatcher::new(run);
        let counter = SampleCounter::new(run);
        let callers = SiteCounter::new(run);
        let also = (Seldom((&messages, (&counter, &callers))), also);
        let profile = run.profile_with(&(&durations, (&steps, (&idle, also))))?;
        let samples = counter.map(|it| it.into_samples(&profile)).transpose()?;

        let subject = Subject::new(run, &profile);
        // Only the profile tells whether the guess covers enough of the run.
        let confirmed = guess.filter(|_| findings::step_region(&subject).is_some());
        let series = steps.into_series()?.filter(|_| guess == confirmed);
        let mpi = mpi::explain(&subject.numbers, messages)?;
        let openmp = openmp::explain(&subject.numbers, mpi.as_ref())?;
        // Where OpenMP was recorded, there is no need to guess what is serial.
        let alone = (idle.filter(|_| openmp.is_none())).map(IdleWatcher::into_alone);
        let of_sites = |it: &MpiUse| sites::sites(&subject.numbers, callers, &it.site_waits);
        let sites = mpi.as_ref().map(of_sites).unwrap_or_default();
        let hang = Hang::of(run.whole_job().unwrap_or(run))?;
        let mut findings = findings::find(&subject, mpi.as_ref(), series.as_ref(), alone.as_ref())?;
        if let Some(openmp) = &openmp {
            findings::add_openmp(&subject, openmp, samples.as_ref(), &mut findings);
        }
        if let Some(samples) = &samples {
            findings::add_lines(&subject, samples, &mut findings);
        }
        findings::add_sites(&subject, &sites, &mut findings);
        findings.splice(..0, findings::deadlocks::deadlocks(&subject, &hang));
        Ok(Self {
            run,
            profile,
            durations: durations
                .map(DurationCounter::into_durations)
                .unwrap_or_default(),
            mpi,
            openmp,
            sites,
            hang,
            samples,
            series,
            step_region: named.or(confirmed),
            findings,
        })
    }
}
