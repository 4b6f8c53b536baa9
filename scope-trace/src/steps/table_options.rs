//! The options of the timer table.

use super::WALL_STEP;
use crate::table::Across;

/// How the timer table looks.
///
/// ```
/// # use scope_trace::{steps::TableOptions, table::Across};
/// let options = TableOptions::new().title("Heat").across(Across::Max);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
#[non_exhaustive]
pub struct TableOptions {
    #[doc(hidden)]
    pub title: String,
    #[doc(hidden)]
    pub ascii: bool,
    #[doc(hidden)]
    pub sort_by_time: bool,
    #[doc(hidden)]
    pub exclusive_column: bool,
    #[doc(hidden)]
    pub denominator: String,
    #[doc(hidden)]
    pub across: Across,
}

impl Default for TableOptions {
    fn default() -> Self {
        Self {
            title: "scope profiling".into(),
            ascii: false,
            sort_by_time: true,
            exclusive_column: true,
            denominator: WALL_STEP.into(),
            across: Across::Mean,
        }
    }
}

impl TableOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// The line above the table.
    pub fn title(mut self, title: impl Into<String>) -> Self {
        self.title = title.into();
        self
    }

    /// Draws the rules with `-`.
    pub fn ascii(mut self, on: bool) -> Self {
        self.ascii = on;
        self
    }

    /// Orders siblings by falling time, which is the default, or else by name.
    pub fn sort_by_time(mut self, on: bool) -> Self {
        self.sort_by_time = on;
        self
    }

    /// Shows exclusive times, which is the default.
    pub fn exclusive_column(mut self, on: bool) -> Self {
        self.exclusive_column = on;
        self
    }

    /// The scalar whose sum over the frames is 100%; `wall_step` by default.
    pub fn denominator(mut self, scalar: impl Into<String>) -> Self {
        self.denominator = scalar.into();
        self
    }

    /// How the totals of several ranks become one number; their mean by default.
    pub fn across(mut self, statistic: Across) -> Self {
        self.across = statistic;
        self
    }
}
