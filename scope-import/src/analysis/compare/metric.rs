//! What is compared.

use scope_trace::counter::{self, Counter};
use scope_trace::table::units;

/// A number that each region of a run has, or for [`Wall`](Self::Wall) the run as a whole.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Metric {
    /// Time in the region and in no region nested in it
    #[default]
    Own,
    /// Time in the region, nested regions included
    Total,
    /// Own time, with a rank's threads added up.
    ThreadTime,
    /// The number of calls
    Calls,
    /// The mean duration of a call
    Mean,
    /// The shortest call
    Min,
    /// The longest call
    Max,
    /// The median duration of a call
    P50,
    /// The duration that 95% of the calls stay within
    P95,
    /// The duration that 99% of the calls stay within
    P99,
    /// The time from the run's first call to its last
    Wall,
    /// What a counter counted.
    #[serde(untagged, serialize_with = "as_option")]
    Counter(CounterMetric),
}

/// The own or the total count of a counter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct CounterMetric {
    pub name: &'static str,
    pub is_total: bool,
}

/// What asks for a counter's total, where its bare name is its own count.
const TOTAL: &str = "total-";

fn as_option<S: serde::Serializer>(metric: &CounterMetric, to: S) -> Result<S::Ok, S::Error> {
    let prefix = if metric.is_total { TOTAL } else { "" };
    to.collect_str(&format_args!("{prefix}{}", metric.name))
}

impl Metric {
    /// Reads `page-faults` or `total-page-faults`. It is for an option, and keeps the name for good.
    pub(crate) fn of_counter(text: &str) -> Option<Self> {
        let total = text.strip_prefix(TOTAL);
        Some(Self::Counter(CounterMetric {
            name: Counter::named(total.unwrap_or(text))?.name.leak(),
            is_total: total.is_some(),
        }))
    }

    /// What it counts, unless that is nanoseconds.
    pub(crate) fn counted_things(self) -> Option<&'static str> {
        match self {
            Self::Calls => Some("calls"),
            Self::Counter(it) if !counter::is_time(it.name) => Some(it.name),
            _ => None,
        }
    }

    /// Whether it goes on while a thread waits for a CPU.
    pub(super) fn is_wall_time(self) -> bool {
        !matches!(self, Self::Calls | Self::Counter(_))
    }

    /// Whether it adds up over calls, so that a region without calls has a value: 0.
    pub(crate) fn is_sum(self) -> bool {
        matches!(
            self,
            Self::Own | Self::Total | Self::ThreadTime | Self::Calls | Self::Counter(_)
        )
    }

    pub(crate) fn percentile(self) -> Option<f64> {
        match self {
            Self::P50 => Some(0.5),
            Self::P95 => Some(0.95),
            Self::P99 => Some(0.99),
            _ => None,
        }
    }

    pub(crate) fn description(self) -> String {
        let words = match self {
            Self::Counter(it) => {
                let side = if it.is_total { "total" } else { "own" };
                return format!("{side} {}", it.name);
            }
            Self::Own => "own time",
            Self::Total => "total time",
            Self::ThreadTime => "own thread time",
            Self::Calls => "number of calls",
            Self::Mean => "mean time of a call",
            Self::Min => "shortest call",
            Self::Max => "longest call",
            Self::P50 => "median time of a call",
            Self::P95 => "95th percentile of a call's time",
            Self::P99 => "99th percentile of a call's time",
            Self::Wall => "wall time",
        };
        words.to_owned()
    }

    /// A value of this metric as people read it.
    pub(crate) fn format(self, value: f64) -> String {
        match self.counted_things() {
            Some(_) => units::mean_count(value),
            None => units::duration(value),
        }
    }
}
