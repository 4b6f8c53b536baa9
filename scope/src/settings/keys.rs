//! Every key, once. Files, variables and serde all go through this table.

use scope_trace::json::Value;
use scope_trace::table::Across;

use super::config::SAMPLE_RATES;
use super::convert::{Convert, Expected};
use super::{Config, ExportFormat};

/// A setting, by its dotted name in a file.
pub(super) struct Key {
    pub name: &'static str,
    pub set: fn(&mut Config, &Value) -> Result<(), Expected>,
}

impl Key {
    /// Its name in the environment.
    pub fn variable(&self) -> String {
        format!("SCOPE_{}", self.name.to_uppercase().replace('.', "_"))
    }
}

macro_rules! keys {
    ($($name:literal => |$config:ident, $value:ident| $set:expr,)+) => {
        &[$(Key {
            name: $name,
            set: |$config, $value| {
                $set;
                Ok(())
            },
        }),+]
    };
}

/// The keys of one file, or of the environment, take effect in this order.
pub(super) const KEYS: &[Key] = keys! {
    "enabled" => |c, v| c.enabled = v.flag()?,
    "start" => |c, v| c.starts_at_load = v.flag()?,
    "output" => |c, v| c.output = v.path()?,
    "rank" => |c, v| c.rank = Some(v.rank()?),
    "journal_dir" => |c, v| (c.journal_dir, c.journal) = (Some(v.path()?), true),
    "journal" => |c, v| c.journal = v.flag()?,
    "summary" => |c, v| c.summary = v.flag()?,
    "memory_limit" => |c, v| c.memory_limit = Some(v.bytes()?),
    "signals" => |c, v| c.signals = v.flag()?,
    "sample_rate" => |c, v| (c.sample_rate, c.sample) = (sample_rate(v)?, true),
    "sample" => |c, v| c.sample = v.flag()?,
    "openmp" => |c, v| c.openmp = v.flag()?,
    "counters" => |c, v| c.counters = v.names()?,
    "counter_regions" => |c, v| c.counter_regions = v.names()?,
    "instrument.throttle" => |c, v| c.instrument.throttle = v.flag()?,
    "instrument.include" => |c, v| c.instrument.include = v.names()?,
    "instrument.exclude" => |c, v| c.instrument.exclude = v.names()?,
    "instrument.include_files" => |c, v| c.instrument.include_files = v.names()?,
    "instrument.exclude_files" => |c, v| c.instrument.exclude_files = v.names()?,
    "profiling.enabled" => |c, v| c.profiling.enabled = Some(v.flag()?),
    "profiling.format" => |c, v| c.profiling.format = format(v, &mut c.profiling.notices),
    "profiling.output" => |c, v| c.profiling.output = v.path()?,
    "profiling.memory_samples" => |c, v| c.profiling.memory_samples = v.flag()?,
    "profiling.print_report" => |c, v| c.profiling.print_report = v.flag()?,
    "profiling.regions" => |c, v| c.profiling.regions = v.names()?,
    "profiling.default_regions" => |c, v| c.profiling.default_regions = v.flag()?,
    "profiling.scalars" => |c, v| c.profiling.scalars = Some(v.names()?),
    "profiling.run_id" => |c, v| c.profiling.run_id = v.text()?,
    "profiling.export_metadata" => |c, v| c.profiling.export_metadata.extend(v.table()?),
    "profiling.gather" => |c, v| c.profiling.gather = v.flag()?,
    "profiling.barrier" => |c, v| c.profiling.barrier = v.flag()?,
    "profiling.table.title" => |c, v| c.profiling.table.title = v.text()?,
    "profiling.table.ascii" => |c, v| c.profiling.table.ascii = v.flag()?,
    "profiling.table.sort_by_time" => |c, v| c.profiling.table.sort_by_time = v.flag()?,
    "profiling.table.exclusive_column" => |c, v| c.profiling.table.exclusive_column = v.flag()?,
    "profiling.table.denominator" => |c, v| c.profiling.table.denominator = v.text()?,
    "profiling.table.across" => |c, v| c.profiling.table.across = across(v)?,
};

/// No format is an error: input files written for OpenPFC must keep working.
fn format(value: &Value, notices: &mut Vec<String>) -> ExportFormat {
    const LEGACY: &str = "is a legacy value, and no CSV is written";
    let (format, fault, written) = match value.word().as_str() {
        "json" => return ExportFormat::Json,
        "hdf5" => return ExportFormat::Hdf5,
        "both" => return ExportFormat::Both,
        "csv" => (ExportFormat::Json, LEGACY, "JSON"),
        "csv_hdf5" | "csv+hdf5" => (ExportFormat::Both, LEGACY, "JSON and HDF5"),
        _ => (ExportFormat::Json, "is not json, hdf5 or both", "JSON"),
    };
    notices.push(format!(
        "profiling.format = {value} {fault}; the export will be {written}"
    ));
    format
}

pub(super) fn sample_rate(value: &Value) -> Result<u32, Expected> {
    let word = value.word();
    let rate = word
        .trim_end_matches("hz")
        .trim_end()
        .trim_end_matches(".0")
        .parse()
        .ok();
    rate.filter(|rate| SAMPLE_RATES.contains(rate))
        .ok_or("a whole number from 1 to 10000")
}

fn across(value: &Value) -> Result<Across, Expected> {
    (value.word().parse()).map_err(|_| "mean, sum, min, max or median")
}

#[cfg(test)]
mod tests {
    use super::KEYS;

    #[test]
    fn the_manual_lists_every_key_in_order() {
        let page = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/settings.md");
        let page = std::fs::read_to_string(page).unwrap();
        let section = page.split("\n## ").find(|s| s.starts_with("Keys")).unwrap();
        let listed = (section.lines()).filter_map(|row| row.strip_prefix("| `")?.split('`').next());
        assert_eq!(
            Vec::from_iter(listed),
            Vec::from_iter(KEYS.iter().map(|key| key.name))
        );
    }
}
