//! What is compared.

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
}

impl Metric {
    /// Whether it adds up over calls, so that a region without calls has a value: 0.
    pub(crate) fn is_sum(self) -> bool {
        matches!(
            self,
            Self::Own | Self::Total | Self::ThreadTime | Self::Calls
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

    pub(crate) fn description(self) -> &'static str {
        match self {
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
        }
    }

    /// A value of this metric as people read it.
    pub(crate) fn format(self, value: f64) -> String {
        match self {
            Self::Calls => units::mean_count(value),
            _ => units::duration(value),
        }
    }
}
