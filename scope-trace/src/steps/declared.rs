//! What an application says about its frames beyond their numbers.
//!
//! It travels in the trace's metadata, so that an export made afterwards equals one made at finish.

use std::collections::BTreeMap;

use crate::json::{Table, Value, parse_json};

pub(super) const STEP: &str = "step";
pub(super) const MPI_RANK: &str = "mpi_rank";
/// The scalar that holds a frame's duration, unless the application sets it.
pub const WALL_STEP: &str = "wall_step";
/// The scalar that holds the resident memory.
pub const RSS_BYTES: &str = "rss_bytes";
/// The scalars that hold the application's own heap figures.
pub const HEAP_BYTES: [&str; 2] = ["model_heap_bytes", "heap_secondary_bytes"];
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
    pub scalars: Option<Vec<String>>,
    /// Paths to export even if they never ran.
    pub paths: Vec<String>,
    /// Whether OpenPFC's usual paths are left out of those.
    pub omits_default_paths: bool,
    /// Empty if the run has none.
    pub run_id: String,
    /// The export's `metadata`.
    pub metadata: Table,
}

impl Declared {
    /// The entry of the trace's metadata that holds all this, as JSON.
    pub const KEY: &str = "frame_export";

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
        let mut table = parse_json(json).unwrap_or_default();
        let mut take = |key| table.remove(key).unwrap_or(Value::Null);
        let text = |value| match value {
            Value::Text(text) => Some(text),
            _ => None,
        };
        let names = |value| match value {
            Value::List(items) => items.into_iter().map(text).collect(),
            _ => None,
        };
        Self {
            scalars: names(take("scalars")),
            paths: names(take("regions")).unwrap_or_default(),
            omits_default_paths: take("default_regions") == Value::Bool(false),
            run_id: text(take("run_id")).unwrap_or_default(),
            metadata: match take("metadata") {
                Value::Table(table) => table,
                _ => Table::new(),
            },
        }
    }

    /// What to store under [`KEY`](Self::KEY).
    pub fn to_json(&self) -> String {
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
