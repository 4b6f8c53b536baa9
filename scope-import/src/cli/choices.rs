//! The names and the help of the options that take one of a few words.

use std::ffi::OsStr;

use clap::ValueEnum;
use clap::builder::{EnumValueParser, PossibleValue, TypedValueParser};

use crate::analysis::compare::{By, Metric, Study};
use crate::analysis::numbers::{Sort, Threads};
use crate::output::exports::{FORMATS, Format};

/// Each variant has its name, then `|` and an alias if it has one, then `:` and any help.
macro_rules! choices {
    ($kind:ty { $($variant:ident = $name:literal $(| $alias:literal)? $(: $help:literal)?,)* } $(but $unlisted:pat)?) => {
        impl ValueEnum for $kind {
            fn value_variants<'a>() -> &'a [Self] {
                &[$(Self::$variant),*]
            }

            fn to_possible_value(&self) -> Option<PossibleValue> {
                Some(match self {
                    $(Self::$variant => PossibleValue::new($name)$(.alias($alias))?$(.help($help))?,)*
                    $($unlisted => return None,)?
                })
            }
        }
    };
}

choices!(Study {
    Strong = "strong": "The problem stayed the same",
    Weak = "weak": "The problem grew with the ranks or threads",
});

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
} but Self::Counter(_));

/// Reads one of the metrics above, or the name of any counter.
#[derive(Clone)]
pub(super) struct MetricParser;

impl TypedValueParser for MetricParser {
    type Value = Metric;

    fn parse_ref(
        &self,
        command: &clap::Command,
        option: Option<&clap::Arg>,
        text: &OsStr,
    ) -> Result<Metric, clap::Error> {
        match text.to_str().and_then(Metric::of_counter) {
            Some(metric) => Ok(metric),
            None => EnumValueParser::new().parse_ref(command, option, text),
        }
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        let listed = Metric::value_variants()
            .iter()
            .filter_map(Metric::to_possible_value);
        let help = "Or any other counter: its own count, or with total- before its name its total";
        Some(Box::new(
            listed.chain([PossibleValue::new("cpu-time").help(help)]),
        ))
    }
}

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
