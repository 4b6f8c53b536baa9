//! The rules about time steps that are slow, or getting slower.

use scope_trace::ids::RegionId;
use scope_trace::table::Across;
use scope_trace::table::units::{count, counted, duration, percent};

use super::finding::{Finding, MOST, OTHER_REGIONS, Rule, shown};
use super::subject::Subject;
use crate::analysis::mpi::is_mpi;
use crate::analysis::steps::Series;

const OUTLIER_STEP: Rule = Rule {
    name: "outlier_step",
    label: "Slow step",
    section: "steps",
    advice: "Open the step in the timeline, and look for what the others lack: output, a rebuild, a late rank.",
};
const SLOWING_STEPS: Rule = Rule {
    name: "slowing_steps",
    label: "Slowing",
    section: "steps",
    advice: "Look for something that grows with the steps: a list, a mesh, a solver's iterations.",
};

/// With fewer steps there is no telling what is usual.
const FEWEST_STEPS: usize = 8;
/// An outlier takes this many times the median,
const OUTLIER_RATIO: f64 = 2.0;
/// and is this many median deviations above it.
const OUTLIER_DEVIATIONS: f64 = 6.0;
/// Together, outliers must add this part to the steps' time.
const OUTLIER_LOSS: f64 = 0.01;
/// Steps are slowing if the last quarter takes this many times the first,
const SLOWING_RATIO: f64 = 1.2;
/// and no quarter takes less than this of the one before.
const STEADY: f64 = 0.97;

/// A region is taken for the time step only if it covers this part of the run or of the recorded time.
const STEP_SHARE: f64 = 0.5;

/// The region that looks like the time step.
pub fn step_region(subject: &Subject) -> Option<RegionId> {
    let whole = (subject.numbers.run_ns as f64).min(subject.recorded_ns);
    let candidates = subject.regions.iter().filter(|row| {
        subject.run.could_be_step(row.key, row.sum.calls)
            && row.total.thread_ns >= STEP_SHARE * whole
    });
    Some(candidates.max_by_key(|row| row.inclusive_ns)?.key)
}

/// Whether a region's `growth` is most of a step's `delay`. Steps hold thread time, which is more
/// than the delay that it causes by as much as the region's threads run side by side.
fn is_most_of(subject: &Subject, region: Option<RegionId>, growth: f64, delay: f64) -> bool {
    let row = region.and_then(|region| subject.row(region));
    let threads = row.map_or(1.0, |row| (row.own.thread_ns / row.own.ns).max(1.0));
    growth / threads >= MOST * delay
}

/// The slowest step, if it is far from the others.
pub fn outlier(subject: &Subject, series: &Series) -> Option<Finding> {
    let (times, usual) = (&series.longest, series.median);
    let deviation = Across::Median.of(times.iter().map(|time| (time - usual).abs()), 0);
    let limit = (OUTLIER_RATIO * usual).max(usual + OUTLIER_DEVIATIONS * deviation);
    let lost = series.sum(|time| if time > limit { time - usual } else { 0.0 });
    let whole = series.sum(|time| time);
    if times.len() < FEWEST_STEPS || usual <= 0.0 || lost < OUTLIER_LOSS * whole {
        return None;
    }
    let worst = series.slowest.first()?;
    let (step, time) = (worst.step.frame.step, worst.step.wall);
    let mut headline = format!(
        "Step {step} took {:.1} times as long as usual",
        time / usual
    );
    let mut evidence = format!(
        "It took {}, against a median of {}.",
        duration(time),
        duration(usual)
    );
    let (region, rank) = match &worst.cause {
        Some(cause) => {
            let name = shown(&cause.name);
            // Its usual time is no measure if the usual step does not record it.
            let is_throttled = (cause.region).is_some_and(|it| subject.run.region(it).is_throttled);
            let growth = cause.own - cause.usual;
            if !is_throttled && is_most_of(subject, cause.region, growth, time - usual) {
                headline += &format!(", above all in `{name}`");
            }
            evidence += &format!(
                " `{name}` was delayed the most: its {} was {}{} instead of {}.",
                subject.summed_own_time(),
                duration(cause.own),
                subject.on_rank(cause.rank),
                duration(cause.usual),
            );
            (cause.region, cause.rank)
        }
        None => {
            evidence += " No region explains the delay.";
            (None, worst.step.rank)
        }
    };
    let outliers = series.sum(|time| f64::from(time > limit));
    evidence += &format!(
        " With {} among {} steps, {} of their time is lost.",
        counted(outliers as u64, "outlier"),
        count(series.count as u64),
        percent(lost, whole),
    );
    evidence.extend(estimated(series));
    if let Some(throttled) = region.and_then(|region| throttled_in(subject, region)) {
        evidence += &format!(
            " Recording {} slowed the steps before it was throttled, and this may be one: \
             run again with it in SCOPE_INSTRUMENT_EXCLUDE.",
            subject.quoted(throttled)
        );
    }
    Some(Finding {
        rank: Some(rank),
        step: Some(worst.step.index),
        ..subject.finding(OUTLIER_STEP, region, headline + ".", evidence)
    })
}

fn estimated(series: &Series) -> Option<String> {
    Some(format!(" That is estimated from {}.", series.basis()?))
}

/// `region` if it was throttled, or else a throttled one whose recording took its own time.
fn throttled_in(subject: &Subject, region: RegionId) -> Option<RegionId> {
    subject.profile.node_ids().find_map(|node| {
        let mut path = subject.outwards(node);
        let inner = (path.next()).filter(|&it| subject.run.region(it).is_throttled)?;
        (inner == region || path.next() == Some(region)).then_some(inner)
    })
}

/// Steps that take longer from each quarter of the run to the next.
pub fn slowing(subject: &Subject, series: &Series) -> Option<Finding> {
    let medians @ [first, .., last] = quarters(&series.longest)?;
    let is_steady = medians.windows(2).all(|pair| pair[1] >= STEADY * pair[0]);
    if !is_steady || first <= 0.0 || last < SLOWING_RATIO * first {
        return None;
    }
    let mut headline = format!(
        "Steps get {:.0}% slower over the run",
        100.0 * (last / first - 1.0)
    );
    let mut evidence = format!(
        "The median step of each quarter takes {}.",
        medians.map(duration).join(", ")
    );
    evidence.extend(estimated(series));

    // What one rank computes for longer, the others wait for in MPI, so any other cause comes first.
    let layers = series
        .layers
        .iter()
        .filter(|layer| layer.name != OTHER_REGIONS)
        .filter_map(|layer| Some((layer, quarters(&layer.own)?)));
    let cause = layers
        .map(|(layer, [before, .., after])| (layer, before, after))
        .filter(|&(_, before, after)| {
            (after - before) * subject.ranks() as f64 >= (last - first) / 4.0
        })
        .max_by_key(|&(layer, before, after)| (!is_mpi(&layer.name), (after - before) as i64));
    if let Some((layer, before, after)) = cause {
        let name = shown(&layer.name);
        if is_most_of(subject, layer.region, after - before, last - first) {
            headline += &format!(", above all in `{name}`");
        }
        evidence += &format!(
            " In a step, the {} of `{name}` went from {} to {}{}.",
            subject.summed_own_time(),
            duration(before),
            duration(after),
            subject.per_rank(),
        );
    }
    let region = cause
        .and_then(|(layer, ..)| layer.region)
        .or_else(|| step_region(subject));
    Some(subject.finding(SLOWING_STEPS, region, headline + ".", evidence))
}

/// The median of each quarter, if there are enough values: a trend that outliers cannot bend.
pub fn quarters(values: &[f64]) -> Option<[f64; 4]> {
    let edge = |quarter: usize| quarter * values.len() / 4;
    let median =
        |quarter| Across::Median.of(values[edge(quarter)..edge(quarter + 1)].iter().copied(), 0);
    (values.len() >= FEWEST_STEPS).then(|| [0, 1, 2, 3].map(median))
}
