//! The frames of a whole run, as every export and table reads them.
//!
//! Each rank is collected by a [`RankBuilder`] into one shared [`Spool`]. [`Steps`] then takes the
//! union of their names, and gives each frame back as a [`StepRow`]. Memory does not grow with the
//! number of frames or ranks, beyond a few bytes for each 256 frames.

mod declared;
mod part;
pub(crate) mod path;
mod rank;
pub(crate) mod room;
mod row;
mod run;
mod running;
mod spool;
mod table_options;
#[cfg(test)]
mod tests;
mod timer_table;

pub use declared::{DEFAULT_SCALARS, Declared, HEAP_BYTES, RSS_BYTES, WALL_STEP};
pub use part::{Part, join};
pub use path::clean as clean_path;
pub use rank::{RankBuilder, RankSteps};
pub use row::{StepRow, Timing};
pub use run::Steps;
pub use running::RunningTable;
pub use spool::{Spool, Stored};
pub use table_options::TableOptions;
pub use timer_table::{Coverage, timer_table};
