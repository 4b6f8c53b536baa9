//! How a run was sampled and what its samples lack, for the terminal and the report alike.

use std::collections::BTreeSet;

use scope_trace::SampleSource;
use scope_trace::table::units::{count, counted, duration, percent};

use crate::analysis::samples::{Count, Samples};
use crate::input::symbols::hint;
use crate::run::Run;

/// CPU time without samples is mentioned from this share of the samples,
const MISSED_SHARE: f64 = 0.01;
/// and code without lines from this.
const HINT_SHARE: f64 = 0.05;

/// Such as `perf events, 1,000 a CPU second`.
pub(super) fn method(run: &Run) -> String {
    let samplers = run.ranks().iter().filter_map(|rank| rank.sampler());
    let methods = BTreeSet::from_iter(samplers.map(|sampler| {
        let source = match sampler.source {
            SampleSource::Perf => "perf events",
            SampleSource::Timer => "CPU timer",
        };
        let rate = (1e9 / sampler.period_ns as f64).round() as u64;
        format!("{source}, {} a CPU second", count(rate))
    }));
    Vec::from_iter(methods).join("; ")
}

/// What the hot lines and functions lack.
pub(super) fn of(run: &Run, samples: &Samples) -> Vec<String> {
    let mut notes = Vec::new();
    let unsampled = run
        .ranks()
        .iter()
        .filter(|rank| rank.sampler().is_none())
        .count();
    if unsampled > 0 {
        notes.push(format!(
            "{unsampled} of the {} ranks were not sampled",
            run.ranks().len()
        ));
    }
    if run.lost_samples() > 0 {
        let lost = counted(run.lost_samples(), "more sample");
        notes.push(format!("the program lost {lost} for lack of room"));
    }
    if samples.cut.samples > samples.all.samples / 100 {
        let cut = counted(samples.cut.samples, "stack");
        notes.push(format!(
            "{cut} could not be followed to the start, so callers' totals lack them"
        ));
    }
    let missed_ns = samples.missed_ns(run) as f64;
    if missed_ns > MISSED_SHARE * samples.all.ns as f64 && samples.all.samples > 0 {
        notes.push(format!(
            "{} of CPU time got no samples, in threads that blocked the signal or ended before \
             they were seen",
            duration(missed_ns),
        ));
    }
    let lacks_line = |count: &Count| samples.stacks.frame(count.stack).program_line.is_none();
    let without = samples.tally(lacks_line);
    if without.share(samples.all) >= HINT_SHARE && without != samples.all {
        let share = percent(without.share(samples.all), 1.0);
        notes.push(format!(
            "~{share} of the samples lead to no line of the program"
        ));
    }
    let rows = samples.functions(run, |_| true).into_iter();
    let rows = rows.filter(|row| samples.stacks.is_programs(row.function));
    let mut rows =
        rows.filter(|row| without == samples.all || row.own.share(samples.all) >= HINT_SHARE);
    notes.extend(rows.find_map(|row| hint(run.names().function(row.function))));
    notes
}
