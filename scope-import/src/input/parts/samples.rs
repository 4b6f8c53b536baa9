//! A rank's samples and the kernel's account of its threads, as far as they are in the window.

use std::collections::BTreeMap;

use scope_trace::Extras;
use scope_trace::ids::ThreadId;
use scope_trace::side::{Sample, Side, ThreadTime, ThreadTimes};

use super::clip::Clip;
use super::companion::{Companion, Sampler};
use super::rank::{Rank, Sampled, hull};
use crate::error::Result;

impl Rank {
    /// How it was sampled, if it was.
    pub(crate) fn sampler(&self) -> Option<&Sampler> {
        self.sampled_companion()?.sampler.as_ref()
    }

    /// How many samples it has.
    pub(crate) fn sample_count(&self) -> u64 {
        let counts = self.threads.iter().map(|thread| thread.sampled.count);
        counts.fold(0, u64::saturating_add)
    }

    /// Reads the extras that hold the stacks of its samples, if it was sampled.
    pub(crate) fn sampled_extras(&self) -> Result<Option<Extras>> {
        let Some(companion) = self.sampled_companion() else {
            return Ok(None);
        };
        let mut extras = companion.extras()?;
        if let Some(sampling) = extras.sampling.as_mut().filter(|_| self.clip.is_some()) {
            // It is known for the whole process only.
            sampling.process_cpu_ns = 0;
        }
        Ok(Some(extras))
    }

    /// A thread's single samples, in order of time. A summary has none.
    pub(crate) fn samples(&self, thread: ThreadId) -> impl Iterator<Item = Result<Sample>> {
        let shown = move |sample: Sample| match &self.clip {
            None => Some(sample),
            Some(clip) => clip.has_moment(thread, sample.time).then(|| Sample {
                time: clip.axis.at(sample.time),
                ..sample
            }),
        };
        self.all_samples(thread)
            .filter_map(move |sample| sample.map(shown).transpose())
    }

    /// The kernel's account of a thread, stretch by stretch. A summary has only the sums.
    pub(crate) fn thread_times(
        &self,
        thread: ThreadId,
    ) -> impl Iterator<Item = Result<ThreadTime>> {
        let period_ns = self.sampler().map_or(0, |sampler| sampler.period_ns);
        let mut samples = self.all_samples(thread).peekable();
        let mut shown = move |stretch: ThreadTime| {
            let Some(clip) = &self.clip else {
                return Ok(Some(stretch));
            };
            let mut sampled_ns = [0_i64; 2];
            let is_due = |next: &Result<Sample>| !matches!(next, Ok(it) if it.time > stretch.time);
            while let Some(sample) = samples.next_if(is_due) {
                let side = &mut sampled_ns[usize::from(!clip.has_moment(thread, sample?.time))];
                *side = side.saturating_add(period_ns);
            }
            Ok(part_in_window(stretch, clip, thread, sampled_ns))
        };
        let stretches = self.sampled_companion().into_iter();
        stretches
            .flat_map(move |companion| self.side_of(companion, thread))
            .filter_map(move |stretch| stretch.and_then(&mut shown).transpose())
    }

    /// Fills in each thread's [`Sampled`], when the rank is opened and when it is narrowed.
    pub(crate) fn survey_samples(&mut self) -> Result<()> {
        if self.sampler().is_none() {
            return Ok(());
        }
        let mut threads = vec![Sampled::default(); self.threads.len()];
        for (thread, sampled) in self.thread_ids().zip(&mut threads) {
            for sample in self.samples(thread) {
                let time = sample?.time;
                sampled.count += 1;
                sampled.life = hull([sampled.life.clone(), time..time]);
            }
            for stretch in self.thread_times(thread) {
                stretch?.total().iter().for_each(|it| sampled.add(it));
            }
        }
        if self.is_summary() {
            self.survey_summary(&mut threads)?;
        }
        for (thread, sampled) in self.threads.iter_mut().zip(threads) {
            thread.sampled = sampled;
        }
        Ok(())
    }

    fn survey_summary(&self, threads: &mut [Sampled]) -> Result<()> {
        let sampling = self.sampled_extras()?.and_then(|extras| extras.sampling);
        for folded in sampling.iter().flat_map(|it| &it.folded) {
            let count = &mut threads[folded.thread as usize].count;
            *count = count.saturating_add(folded.count);
        }
        let sums = self.totals.thread_times.iter();
        let mut sums = BTreeMap::from_iter(sums.map(|sums| (sums.thread, sums)));
        let unaccounted = threads.iter_mut().zip(&self.threads);
        for (sampled, thread) in unaccounted.filter(|(sampled, _)| sampled.wall_ns == 0) {
            if let Some(it) = sums.remove(&thread.native_id) {
                sampled.add(it);
            }
        }
        Ok(())
    }

    /// The sums of [`thread_times`](Self::thread_times), as a file holds them. Without the
    /// sampler there are only sums, which are of the whole run whatever the window.
    pub(crate) fn thread_time_sums(&self) -> Vec<ThreadTimes> {
        if self.sampler().is_none() {
            return self.totals.thread_times.clone();
        }
        let threads = self.threads.iter().filter(|it| it.sampled.wall_ns > 0);
        let mut sums = Vec::from_iter(threads.map(|thread| ThreadTimes {
            thread: thread.native_id,
            start: thread.sampled.life.start,
            wall_ns: thread.sampled.wall_ns,
            cpu_ns: thread.sampled.cpu_ns,
            kernel_ns: thread.sampled.kernel_ns,
            queued_ns: thread.sampled.queued_ns,
            preemptions: thread.sampled.preemptions,
        }));
        sums.sort_by_key(|sums| sums.thread);
        sums
    }

    pub(crate) fn forget_samples(&mut self) {
        for companion in self.companion.iter_mut().chain(&mut self.driver) {
            companion.sampler = None;
        }
        for thread in &mut self.threads {
            thread.sampled = Sampled::default();
        }
    }

    /// Of the two sides of a merge, only one has its samples read: a process has one sampler.
    pub(crate) fn sampled_companion(&self) -> Option<&Companion> {
        self.companions().find(|it| it.sampler.is_some())
    }

    /// The one whose addresses get names.
    pub(crate) fn addressed_companion(&self) -> Option<&Companion> {
        let noted = || self.companions().find(|it| it.has_addresses);
        self.sampled_companion().or_else(noted)
    }

    fn all_samples(&self, thread: ThreadId) -> impl Iterator<Item = Result<Sample>> {
        let companion = self.sampled_companion().into_iter();
        companion.flat_map(move |companion| self.side_of(companion, thread))
    }
}

impl Sampled {
    fn add(&mut self, more: &ThreadTimes) {
        let times = more.start..more.start.saturating_add(more.wall_ns.max(0));
        let sum = |so_far: i64, more: i64| so_far.saturating_add(more.max(0));
        self.wall_ns = sum(self.wall_ns, times.end.saturating_sub(times.start));
        self.cpu_ns = sum(self.cpu_ns, more.cpu_ns);
        self.kernel_ns = sum(self.kernel_ns, more.kernel_ns);
        self.queued_ns = sum(self.queued_ns, more.queued_ns);
        self.preemptions = self.preemptions.saturating_add(more.preemptions);
        self.life = hull([self.life.clone(), times]);
    }
}

/// The part of a stretch that is in the window. If an edge divides it, its time in the kernel and
/// off the CPU goes to the two sides by how much of each its samples leave unexplained.
/// `sampled_ns` is what they stand for inside and outside.
fn part_in_window(
    stretch: ThreadTime,
    clip: &Clip,
    thread: ThreadId,
    sampled_ns: [i64; 2],
) -> Option<ThreadTime> {
    let start = stretch.time.saturating_sub(stretch.wall_ns);
    let (wall_ns, end) = clip.overlap(thread, start..stretch.time)?;
    let time = clip.axis.at(end);
    if wall_ns == stretch.wall_ns {
        return Some(ThreadTime { time, ..stretch });
    }
    let inside = wall_ns.saturating_sub(sampled_ns[0]).max(0) as f64;
    let outside = (stretch.wall_ns - wall_ns)
        .saturating_sub(sampled_ns[1])
        .max(0) as f64;
    let share = match inside + outside {
        0.0 => wall_ns as f64 / stretch.wall_ns as f64,
        both => inside / both,
    };
    let part = |ns: i64, most: i64| ((ns as f64 * share).round() as i64).clamp(0, most);
    let cpu_ns = wall_ns - part(stretch.wall_ns - stretch.cpu_ns, wall_ns);
    Some(ThreadTime {
        time,
        wall_ns,
        cpu_ns,
        kernel_ns: part(stretch.kernel_ns, cpu_ns),
        queued_ns: part(stretch.queued_ns, wall_ns - cpu_ns),
        preemptions: (stretch.preemptions as f64 * share).round() as u64,
        ..stretch
    })
}
