//! Reads the values of options.

use std::ops::RangeInclusive;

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

pub(super) fn rank_range(text: &str) -> Result<RangeInclusive<u32>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    match (first.trim().parse(), last.trim().parse()) {
        (Ok(first), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err("expected a rank, or a range such as 4-7"),
    }
}
