//! The layout, units and statistics that `inspect` and the in-process timer table share.

mod across;
mod layout;
mod text;
pub mod units;

pub use across::{Across, Spread};
pub use layout::{Align, Table};
pub use text::{indented, plain, shell_word, shortened};
