//! Fits any number of ranks or steps into the columns of a chart.

use std::fmt::Display;

/// Consecutive items, the same number in each column but the last.
#[derive(Clone, Copy)]
pub struct Columns {
    items: usize,
    /// How many items share a column.
    pub width: usize,
}

impl Columns {
    pub fn new(items: usize, most: usize) -> Self {
        let width = items.div_ceil(most).max(1);
        Self { items, width }
    }

    pub fn of(self, item: usize) -> usize {
        item / self.width
    }

    /// `7` for a column of one item, `8–15` for one of several.
    pub fn labels<Name: Display>(self, name: impl Fn(usize) -> Name) -> Vec<String> {
        let label = |first: usize| match (first + self.width).min(self.items) - 1 {
            last if last == first => name(first).to_string(),
            last => format!("{}–{}", name(first), name(last)),
        };
        (0..self.items).step_by(self.width).map(label).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_share_columns_only_when_there_are_too_many() {
        assert_eq!(Columns::new(3, 3).labels(|item| item), ["0", "1", "2"]);
        let columns = Columns::new(7, 3);
        assert_eq!(columns.labels(|item| 10 + item), ["10–12", "13–15", "16"]);
        assert_eq!((columns.of(5), columns.of(6)), (1, 2));
    }
}
