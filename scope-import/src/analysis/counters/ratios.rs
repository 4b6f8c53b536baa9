//! The figures that two counters make together. A new one is a line in [`RATIOS`].

use scope_trace::counter::{CACHE_OPERATIONS, CACHES};

/// Each has its name, its numerator, its denominator, and whether it is a percentage.
const RATIOS: [(&str, &str, &str, bool); 5] = [
    ("IPC", "instructions", "cycles", false),
    ("cache-miss-rate", "cache-misses", "cache-references", true),
    ("branch-miss-rate", "branch-misses", "branches", true),
    (
        "frontend-stall-rate",
        "stalled-cycles-frontend",
        "cycles",
        true,
    ),
    (
        "backend-stall-rate",
        "stalled-cycles-backend",
        "cycles",
        true,
    ),
];

#[derive(Clone, Debug)]
pub(super) struct Ratio {
    pub name: String,
    /// The places of the numerator and the denominator among the counters.
    pub parts: [usize; 2],
    pub is_percentage: bool,
}

/// Those that can be had from `counters`. Both parts must have the same modifier.
pub(super) fn ratios(counters: &[&str]) -> Vec<Ratio> {
    let listed = RATIOS.map(|(name, over, under, is_percentage)| {
        ([name, over, under].map(str::to_owned), is_percentage)
    });
    let of_caches = CACHES.iter().flat_map(|cache| {
        CACHE_OPERATIONS.map(|[accesses, misses]| {
            let rate = misses.replace("misses", "miss-rate");
            (
                [&rate, misses, accesses].map(|it| format!("{cache}-{it}")),
                true,
            )
        })
    });
    let mut ratios = Vec::new();
    for ([name, over, under], is_percentage) in listed.into_iter().chain(of_caches) {
        for (numerator, counter) in counters.iter().enumerate() {
            let (base, modifier) = counter.split_at(counter.find(':').unwrap_or(counter.len()));
            let is_under = |it: &&str| it.strip_suffix(modifier) == Some(&under);
            if let Some(denominator) = counters.iter().position(is_under).filter(|_| base == over) {
                ratios.push(Ratio {
                    name: format!("{name}{modifier}"),
                    parts: [numerator, denominator],
                    is_percentage,
                });
            }
        }
    }
    ratios
}
