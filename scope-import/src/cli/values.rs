//! Reads the values of options.

use std::ops::RangeInclusive;

use scope_trace::counter::Counter;

use crate::analysis::compare::Amount;

/// No comparison with NaN or infinity could ever fail, so neither is a number here.
fn number(text: &str) -> Option<f64> {
    let number: f64 = text.trim().parse().ok()?;
    (number.is_finite() && number >= 0.0).then_some(number)
}

pub(super) fn percentage(text: &str) -> Result<f64, &'static str> {
    number(text.strip_suffix('%').unwrap_or(text)).ok_or("expected a percentage of 0 or more")
}

pub(super) fn amount(text: &str) -> Result<Amount, &'static str> {
    const UNITS: [(&str, f64); 5] = [
        ("ns", 1.0),
        ("us", 1e3),
        ("µs", 1e3),
        ("ms", 1e6),
        ("s", 1e9),
    ];
    let time = |&(unit, ns): &(&str, f64)| Some(number(text.strip_suffix(unit)?)? * ns);
    let time = UNITS.iter().find_map(time).map(Amount::Nanoseconds);
    time.or_else(|| number(text).map(Amount::Number))
        .ok_or("expected a time such as 250us, 5ms or 1.5s, or a number of calls")
}

/// The name that a trace has for it.
pub(super) fn counter(text: &str) -> Result<String, &'static str> {
    let counter = Counter::named(text).ok_or("expected a counter such as cpu-time or page-faults");
    Ok(counter?.name)
}

pub(super) fn rank_range(text: &str) -> Result<RangeInclusive<u32>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    match (first.trim().parse(), last.trim().parse()) {
        (Ok(first), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err("expected a rank, or a range such as 4-7"),
    }
}

/// Nanoseconds. A bare number is seconds.
pub(super) fn moment(text: &str) -> Result<i64, &'static str> {
    match amount(text).or(Err("expected a time such as 1.5s or 200ms"))? {
        Amount::Nanoseconds(time) => Ok(time.round() as i64),
        Amount::Number(seconds) => Ok((seconds * 1e9).round() as i64),
    }
}

/// Programs may number their steps from below 0.
pub(super) fn step_range(text: &str) -> Result<RangeInclusive<i64>, &'static str> {
    let dash = text.match_indices('-').map(|(at, _)| at).find(|&at| at > 0);
    let (first, last) = dash.map_or((text, text), |at| (&text[..at], &text[at + 1..]));
    let last = if last.is_empty() {
        Ok(i64::MAX)
    } else {
        last.trim().parse()
    };
    match (first.trim().parse(), last) {
        (Ok(first), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err("expected a step, or a range such as 10-20 or 10-"),
    }
}
