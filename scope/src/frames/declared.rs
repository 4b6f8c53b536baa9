//! What an application says about its frames beyond their numbers.
//!
//! It travels in the trace's metadata, so that an export made afterwards equals one made at finish.

use std::collections::BTreeMap;

use crate::settings::{Profiling, Table, Value, parse_json};

pub(super) const STEP: &str = "step";
pub(super) const MPI_RANK: &str = "mpi_rank";
/// The scalar that holds a frame's duration, unless the application sets it.
pub const WALL_STEP: &str = "wall_step";
pub(super) const RSS_BYTES: &str = "rss_bytes";
pub(super) const HEAP_BYTES: [&str; 2] = ["model_heap_bytes", "heap_secondary_bytes"];
/// The scalars of an application that declares none. Readers find them by position.
pub const DEFAULT_SCALARS: [&str; 6] = [
    STEP,
    MPI_RANK,
    WALL_STEP,
    RSS_BYTES,
    HEAP_BYTES[0],
    HEAP_BYTES[1],
];
const DEFAULT_PATHS: [&str; 3] = ["communication", "fft", "gradient"];

/// One rank's declarations. The default is what a plain trace has.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Declared {
    /// The only scalars to export. Otherwise they are the defaults and all that were set.
    pub(super) scalars: Option<Vec<String>>,
    pub(super) paths: Vec<String>,
    pub(super) omits_default_paths: bool,
    pub(super) run_id: String,
    pub(super) metadata: Table,
}

impl Declared {
    /// The entry of the trace's metadata that holds all this, as JSON.
    pub const KEY: &str = "frame_export";

    pub(super) fn from_settings(settings: &Profiling) -> Self {
        Self {
            scalars: settings.scalars.clone(),
            paths: settings.regions.clone(),
            omits_default_paths: !settings.default_regions,
            run_id: settings.run_id.clone(),
            metadata: settings.export_metadata.clone(),
        }
    }

    /// Reads a trace's metadata. What is absent or unreadable has its default.
    pub fn from_metadata(metadata: &BTreeMap<String, String>) -> Self {
        (metadata.get(Self::KEY)).map_or_else(Self::default, |json| Self::from_json(json))
    }

    /// For frames that are derived from a region, in which the application set no scalar.
    #[must_use]
    pub fn with_default_scalars(self) -> Self {
        Self {
            scalars: None,
            ..self
        }
    }

    pub(super) fn from_json(json: &str) -> Self {
        let table = parse_json(json).unwrap_or_default();
        let get = |key| table.get(key).unwrap_or(&Value::Null);
        Self {
            scalars: get("scalars").names().ok(),
            paths: get("regions").names().unwrap_or_default(),
            omits_default_paths: get("default_regions").flag() == Ok(false),
            run_id: get("run_id").text().unwrap_or_default(),
            metadata: get("metadata").table().unwrap_or_default(),
        }
    }

    pub(super) fn to_json(&self) -> String {
        let scalars = self.scalars.as_ref().map_or(Value::Null, Value::from_iter);
        let entries = [
            ("scalars", scalars),
            ("regions", Value::from_iter(&self.paths)),
            ("default_regions", (!self.omits_default_paths).into()),
            ("run_id", Value::from(&self.run_id)),
            ("metadata", Value::Table(self.metadata.clone())),
        ];
        Value::Table(entries.map(|(key, value)| (key.into(), value)).into()).to_string()
    }

    /// The paths to export even if they never ran.
    pub(super) fn catalog(&self) -> impl Iterator<Item = &str> {
        let defaults = (DEFAULT_PATHS.into_iter()).filter(|_| !self.omits_default_paths);
        let declared = self.paths.iter().map(String::as_str);
        defaults.chain(declared.filter(|path| !path.trim_matches('/').is_empty()))
    }
}
