//! Numbers as people read them.

/// A time with three significant digits, such as `1.25 ms`. Long times stay in seconds.
pub fn duration(ns: f64) -> String {
    scaled(ns, 1000.0, &["ns", "us", "ms", "s"])
}

/// A size with three significant digits, such as `1.25 MiB`.
pub fn bytes(count: f64) -> String {
    scaled(count, 1024.0, &["B", "KiB", "MiB", "GiB", "TiB", "PiB"])
}

fn scaled(mut value: f64, step: f64, units: &[&str]) -> String {
    let mut unit = 0;
    while value.abs() >= 999.5 && unit + 1 < units.len() {
        value /= step;
        unit += 1;
    }
    let decimals = match value.abs() {
        _ if unit == 0 => 0,
        ..9.995 => 2,
        ..99.95 => 1,
        _ => 0,
    };
    format!("{value:.decimals$} {}", units[unit])
}

/// A count with its thousands marked, such as `12,500`.
pub fn count(count: u64) -> String {
    let mut text = count.to_string();
    for position in (1..text.len()).rev().skip(2).step_by(3) {
        text.insert(position, ',');
    }
    text
}

/// A mean of counts: as [`count`] if it is whole or large, else with decimals.
pub fn mean_count(mean: f64) -> String {
    match mean {
        _ if mean.fract() == 0.0 => count(mean as u64),
        ..0.01 => "<0.01".to_owned(),
        ..1.0 => format!("{mean:.2}"),
        ..100.0 => format!("{mean:.1}"),
        _ => count(mean.round() as u64),
    }
}

/// A count and its noun, such as `1 rank` or `4,096 ranks`.
pub fn counted(number: u64, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        count(number),
        if number == 1 { "" } else { "s" }
    )
}

/// `part` of `whole` with one decimal, such as `12.5%`, or `-` if there is no whole.
pub fn percent(part: f64, whole: f64) -> String {
    if whole > 0.0 {
        format!("{:.1}%", 100.0 * part / whole)
    } else {
        "-".to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_up_moves_to_the_next_unit() {
        let texts = [0.0, 999.0, 999.6, 9_996.0, -1_250_000.0, 7.2e12].map(duration);
        assert_eq!(
            texts,
            ["0 ns", "999 ns", "1.00 us", "10.0 us", "-1.25 ms", "7200 s"]
        );
        assert_eq!(bytes(1536.0), "1.50 KiB");
    }

    #[test]
    fn thousands_are_marked() {
        let texts = [0, 999, 1_000, 123_456, 1_234_567].map(count);
        assert_eq!(texts, ["0", "999", "1,000", "123,456", "1,234,567"]);
    }
}
