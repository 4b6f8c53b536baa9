//! The names and the help of the options that take one of a few words.

use clap::ValueEnum;
use clap::builder::PossibleValue;

use crate::analysis::compare::{By, Metric};
use crate::analysis::numbers::{Sort, Threads};
use crate::output::exports::{FORMATS, Format};

/// Each variant has its name, then `|` and an alias if it has one, then `:` and any help.
macro_rules! choices {
    ($kind:ty { $($variant:ident = $name:literal $(| $alias:literal)? $(: $help:literal)?,)* }) => {
        impl ValueEnum for $kind {
            fn value_variants<'a>() -> &'a [Self] {
                &[$(Self::$variant),*]
            }

            fn to_possible_value(&self) -> Option<PossibleValue> {
                Some(match self {
                    $(Self::$variant => PossibleValue::new($name)$(.alias($alias))?$(.help($help))?,)*
                })
            }
        }
    };
}

choices!(Metric {
    Own = "own" | "exclusive": "Time in the region and in no region nested in it",
    Total = "total" | "inclusive": "Time in the region, nested regions included",
    ThreadTime = "thread-time": "Own time, with a rank's threads added up",
    Calls = "calls": "The number of calls",
    Mean = "mean" | "avg": "The mean duration of a call",
    Min = "min": "The shortest call",
    Max = "max": "The longest call",
    P50 = "p50": "The median duration of a call",
    P95 = "p95": "The duration that 95% of the calls stay within",
    P99 = "p99": "The duration that 99% of the calls stay within",
    Wall = "wall": "The time from the run's first call to its last",
});

choices!(By {
    Region = "region",
    Function = "function",
});

choices!(Sort {
    Total = "total",
    Own = "own",
    Calls = "calls",
    Mean = "mean": "By the mean duration of a call",
    Max = "max": "By the longest call",
    Name = "name",
    First = "first": "By the time of the first call",
});

choices!(Threads {
    Grouped = "grouped": "The main threads, and then each pool of threads whose names differ only in their digits",
    Each = "each": "Each thread apart, combined only with its like on the other ranks",
    Merged = "merged": "One tree for all threads, with their thread time",
    Nested = "nested": "Calls that have no parent go under the main thread's call that contains them in time, which is a guess",
});

impl ValueEnum for Format {
    fn value_variants<'a>() -> &'a [Self] {
        FORMATS
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(
            PossibleValue::new(self.name)
                .aliases(self.alias)
                .help(self.about),
        )
    }
}
