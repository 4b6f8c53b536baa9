//! The settings of `scope-sdk`.

use std::fmt::Display;
use std::path::PathBuf;
use std::str::FromStr;

use scope::{Across, Config, ExportFormat, Profiling, TableOptions};

use crate::Plain;

implements!(Config => Plain + Clone + PartialEq);
implements!(Profiling => Plain + Clone + Default + PartialEq);
implements!(TableOptions => Plain + Clone + Default + Eq);
implements!(ExportFormat => Plain + Copy + Default + Eq);
implements!(Across => Plain + Copy + Default + Eq + Display + FromStr<Err = String>);
#[cfg(feature = "serde")]
implements!(Config, Profiling => serde::de::DeserializeOwned);

fn config(path: impl Into<PathBuf> + Copy) -> Config {
    let _: [fn(Config, bool) -> Config; 4] = [
        Config::enabled,
        Config::journal,
        Config::summary,
        Config::signals,
    ];
    let _: fn(Config, u32) -> Config = Config::rank;
    let _: fn(Config, u64) -> Config = Config::memory_limit;
    let _: fn(Config, Profiling) -> Config = Config::profiling;
    Config::new(path).journal_dir(path)
}

fn profiling(
    path: impl Into<PathBuf>,
    text: impl Into<String> + Copy,
    names: impl IntoIterator<Item: Into<String>>,
) -> Profiling {
    let _: [fn(Profiling, bool) -> Profiling; 6] = [
        Profiling::enabled,
        Profiling::memory_samples,
        Profiling::print_report,
        Profiling::default_regions,
        Profiling::gather,
        Profiling::barrier,
    ];
    let _: fn(Profiling, ExportFormat) -> Profiling = Profiling::format;
    let _: [ExportFormat; 3] = [ExportFormat::Json, ExportFormat::Hdf5, ExportFormat::Both];
    let _: fn(Profiling, &[&str]) -> Profiling = Profiling::scalars;
    let _: fn(Profiling, TableOptions) -> Profiling = Profiling::table;
    Profiling::new().output(path).regions(names).run_id(text)
}

fn metadata(key: impl Into<String> + Copy, borrowed: &String) -> Profiling {
    Profiling::new()
        .export_metadata(key, true)
        .export_metadata(key, 1_i32)
        .export_metadata(key, 1_u32)
        .export_metadata(key, 1_i64)
        .export_metadata(key, 1_u64)
        .export_metadata(key, 1_usize)
        .export_metadata(key, 1_f32)
        .export_metadata(key, 1_f64)
        .export_metadata(key, "text")
        .export_metadata(key, borrowed)
        .export_metadata(key, String::new())
}

fn table(text: impl Into<String> + Copy) -> TableOptions {
    let _: [fn(TableOptions, bool) -> TableOptions; 3] = [
        TableOptions::ascii,
        TableOptions::sort_by_time,
        TableOptions::exclusive_column,
    ];
    let _: fn(TableOptions, Across) -> TableOptions = TableOptions::across;
    TableOptions::new().title(text).denominator(text)
}

fn across() -> [[Across; 5]; 2] {
    let _: fn(Across) -> &'static str = Across::name;
    [
        Across::ALL,
        [
            Across::Mean,
            Across::Sum,
            Across::Min,
            Across::Max,
            Across::Median,
        ],
    ]
}
