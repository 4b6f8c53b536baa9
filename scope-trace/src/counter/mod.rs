//! What can be counted in each call, and how a trace says what was.

mod choice;
mod events;

pub use choice::matches;
pub use events::{
    CACHE_OPERATIONS, CACHES, Counter, PerfEvent, Source, UsageField, format, is_time,
};

/// How many are read at once. Few processors can count more without taking turns.
pub const MAX_COUNTERS: usize = 8;

/// The key of a trace's metadata that lists its counters, in the order of their values.
pub const NAMES: &str = "counters";
/// The key that lists those which were asked for, and which the machine lacked.
pub const MISSING: &str = "counters_missing";
/// The key that lists the chosen regions, one on a line. Without it, all were counted.
pub const REGIONS: &str = "counter_regions";
