//! The rule about memory that keeps growing from step to step.

use scope_trace::table::units::{bytes, count};
use scope_trace::{FrameValue, Frames, ValueKind};

use super::finding::{Finding, Rule};
use super::steps::{quarters, step_region};
use super::subject::Subject;
use crate::error::Result;

const MEMORY_GROWTH: Rule = Rule {
    name: "memory_growth",
    label: "Memory",
    section: "steps",
    advice: "Look for what each step allocates and keeps.",
};

const GAUGES: [(&str, &str); 3] = [
    ("rss_bytes", "Resident memory"),
    ("model_heap_bytes", "The model's heap"),
    ("heap_secondary_bytes", "The secondary heap"),
];
/// From the second quarter to the last, memory must grow by this part,
const GROWTH_SHARE: f64 = 0.05;
/// and by this many bytes.
const GROWTH_BYTES: f64 = (1 << 20) as f64;

/// The largest steady growth of any rank. Each is looked at alone, so a large one hides no other.
pub fn growth(subject: &Subject) -> Result<Option<Finding>> {
    let mut growths = Vec::new();
    for rank in subject.run.ranks() {
        let frames = rank.frames()?;
        for (scalar, gauge) in GAUGES {
            // The first quarter is left out, as programs allocate while they warm up.
            if let Some(medians @ [_, second, third, last]) = quarters(&samples(&frames, scalar))
                && second < third
                && third < last
                && last - second >= GROWTH_BYTES.max(GROWTH_SHARE * second)
            {
                growths.push((last - second, rank.id(), gauge, medians, frames.list.len()));
            }
        }
    }
    let largest = growths.into_iter().max_by(|a, b| a.0.total_cmp(&b.0));
    Ok(largest.map(|(grown, rank, gauge, medians, steps)| {
        let rate = bytes(grown / (steps as f64 / 2.0));
        let headline = format!(
            "{gauge} keeps growing{}, by about {rate} a step.",
            subject.on_rank(rank)
        );
        let (steps, medians) = (count(steps as u64), medians.map(bytes).join(", "));
        let evidence = format!("Its median in each quarter of the {steps} steps is {medians}.");
        // Memory is not measured by region, so the nearest place is the time step itself.
        let finding = subject.finding(MEMORY_GROWTH, step_region(subject), headline, evidence);
        Finding {
            rank: Some(rank),
            ..finding
        }
    }))
}

fn samples(frames: &Frames, scalar: &str) -> Vec<f64> {
    let is_sample = |set: &&FrameValue| {
        set.kind == ValueKind::Scalar
            && set.value > 0.0
            && frames.names[set.name as usize] == scalar
    };
    frames
        .values
        .iter()
        .filter(is_sample)
        .map(|sample| sample.value)
        .collect()
}
