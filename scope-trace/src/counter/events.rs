//! The events that can be counted in each call, by the names that `perf list` gives them.
//!
//! A new one is a line in [`NAMED`]. The recorder, the tables, the exports and `--metric` follow.

use crate::table::units::{duration, mean_count};

/// An event that can be counted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counter {
    /// Its one name, whichever alias it was asked for by.
    pub name: String,
    /// Where its value comes from.
    pub source: Source,
}

/// Where a counter's value comes from. Only the last needs `perf_event_open`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// The thread's CPU clock.
    CpuClock,
    /// A sum of fields of the thread's `getrusage`.
    Usage(&'static [UsageField]),
    /// A perf event.
    Perf(PerfEvent),
}

/// A count that `getrusage` has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "getrusage(2) describes them")]
pub enum UsageField {
    MinorFaults,
    MajorFaults,
    VoluntarySwitches,
    InvoluntarySwitches,
}

/// An event as `perf_event_open` takes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PerfEvent {
    /// The `type` of its attributes.
    pub kind: u32,
    /// Their `config`.
    pub config: u64,
    /// Whether it counts in the program's own code.
    pub in_user: bool,
    /// Whether it counts in the kernel, which takes a permission.
    pub in_kernel: bool,
}

const HARDWARE: u32 = 0;
const SOFTWARE: u32 = 1;
const CACHE: u32 = 3;
const RAW: u32 = 4;

const fn user(kind: u32, config: u64) -> PerfEvent {
    PerfEvent {
        kind,
        config,
        in_user: true,
        in_kernel: false,
    }
}

/// For what happens only in the kernel, and would otherwise always be 0.
const fn kernel(config: u64) -> PerfEvent {
    PerfEvent {
        in_kernel: true,
        ..user(SOFTWARE, config)
    }
}

/// Each event's names, the first of which is shown. Where `getrusage` has it too, that is used
/// unless a modifier such as `:u` asks for the perf event.
#[rustfmt::skip]
const NAMED: &[(&[&str], PerfEvent, &[UsageField])] = {
    use UsageField::*;
    &[
        (&["page-faults", "faults"], user(SOFTWARE, 2), &[MinorFaults, MajorFaults]),
        (&["minor-faults"], user(SOFTWARE, 5), &[MinorFaults]),
        (&["major-faults"], user(SOFTWARE, 6), &[MajorFaults]),
        (&["context-switches", "cs"], kernel(3), &[VoluntarySwitches, InvoluntarySwitches]),
        (&["cpu-clock"], user(SOFTWARE, 0), &[]),
        (&["task-clock"], user(SOFTWARE, 1), &[]),
        (&["cpu-migrations", "migrations"], kernel(4), &[]),
        (&["alignment-faults"], user(SOFTWARE, 7), &[]),
        (&["emulation-faults"], user(SOFTWARE, 8), &[]),
        (&["cgroup-switches"], kernel(11), &[]),
        (&["cycles", "cpu-cycles"], user(HARDWARE, 0), &[]),
        (&["instructions"], user(HARDWARE, 1), &[]),
        (&["cache-references"], user(HARDWARE, 2), &[]),
        (&["cache-misses"], user(HARDWARE, 3), &[]),
        (&["branches", "branch-instructions"], user(HARDWARE, 4), &[]),
        (&["branch-misses"], user(HARDWARE, 5), &[]),
        (&["bus-cycles"], user(HARDWARE, 6), &[]),
        (&["stalled-cycles-frontend", "idle-cycles-frontend"], user(HARDWARE, 7), &[]),
        (&["stalled-cycles-backend", "idle-cycles-backend"], user(HARDWARE, 8), &[]),
        (&["ref-cycles"], user(HARDWARE, 9), &[]),
    ]
};

/// In the kernel's order, as are the operations on them.
pub const CACHES: [&str; 7] = [
    "L1-dcache",
    "L1-icache",
    "LLC",
    "dTLB",
    "iTLB",
    "branch",
    "node",
];
/// What the accesses of each operation are called, and its misses.
pub const CACHE_OPERATIONS: [[&str; 2]; 3] = [
    ["loads", "load-misses"],
    ["stores", "store-misses"],
    ["prefetches", "prefetch-misses"],
];

impl Counter {
    /// Reads a name such as `cpu-time`, `cycles:uk`, `LLC-load-misses` or `r01c2`.
    pub fn named(text: &str) -> Option<Self> {
        let text = text.trim().to_lowercase();
        if text == "cpu-time" {
            let source = Source::CpuClock;
            return Some(Self { name: text, source });
        }
        let (base, modifier) = text.split_at(text.find(':').unwrap_or(text.len()));
        let (name, event, fields) = listed(base)
            .or_else(|| of_cache(base))
            .or_else(|| raw(base))?;
        let counting = |in_user, in_kernel| {
            Source::Perf(PerfEvent {
                in_user,
                in_kernel,
                ..event
            })
        };
        let source = match modifier {
            "" if fields.is_empty() => Source::Perf(event),
            "" => Source::Usage(fields),
            ":u" if !event.in_kernel => counting(true, false),
            ":k" => counting(false, true),
            ":uk" | ":ku" => counting(true, true),
            _ => return None,
        };
        let name = name + modifier;
        Some(Self { name, source })
    }
}

type Found = (String, PerfEvent, &'static [UsageField]);

fn listed(name: &str) -> Option<Found> {
    let &(names, event, fields) = NAMED.iter().find(|it| it.0.contains(&name))?;
    Some((names[0].to_owned(), event, fields))
}

fn of_cache(wanted: &str) -> Option<Found> {
    for (cache_id, cache) in (0..).zip(CACHES) {
        for (operation_id, results) in (0..).zip(CACHE_OPERATIONS) {
            for (result_id, result) in (0..).zip(results) {
                let name = format!("{cache}-{result}");
                if name.eq_ignore_ascii_case(wanted) {
                    let config = cache_id | operation_id << 8 | result_id << 16;
                    return Some((name, user(CACHE, config), &[]));
                }
            }
        }
    }
    None
}

fn raw(name: &str) -> Option<Found> {
    let config = u64::from_str_radix(name.strip_prefix('r')?, 16).ok()?;
    Some((name.to_owned(), user(RAW, config), &[]))
}

/// Whether the counter of this name counts nanoseconds.
pub fn is_time(name: &str) -> bool {
    let base = name.split(':').next();
    matches!(base, Some("cpu-time" | "cpu-clock" | "task-clock"))
}

/// A value of the counter of this name, as people read it.
pub fn format(name: &str, value: f64) -> String {
    match is_time(name) {
        true => duration(value),
        false => mean_count(value),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The numbers are those that `perf stat -vv` prints for each name.
    #[test]
    fn names_stand_for_the_events_that_perf_opens() {
        for (text, name, kind, config) in [
            ("CPU-cycles", "cycles", 0, 0),
            ("branch-misses", "branch-misses", 0, 5),
            ("faults:u", "page-faults:u", 1, 2),
            ("l1-dcache-load-misses", "L1-dcache-load-misses", 3, 0x10000),
            ("LLC-stores", "LLC-stores", 3, 0x102),
            ("dTLB-prefetch-misses", "dTLB-prefetch-misses", 3, 0x10203),
            ("r01c2", "r01c2", 4, 0x1c2),
        ] {
            let (name, source) = (name.to_owned(), Source::Perf(user(kind, config)));
            assert_eq!(Counter::named(text), Some(Counter { name, source }));
        }
    }

    #[test]
    fn what_could_only_count_zero_has_no_name() {
        for text in ["", "r", "cs:u", "migrations:u", "cpu-time:u", "cycles:x"] {
            assert_eq!(Counter::named(text), None, "{text}");
        }
    }
}
