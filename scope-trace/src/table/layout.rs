//! Lines cells up in columns.

use std::fmt;

use unicode_width::UnicodeWidthStr;

use super::plain;

/// A wider cell pushes the rest of its own row aside, instead of widening every row.
const MAX_WIDTH: usize = 80;
const GAP: usize = 2;

/// The side of its column that a cell keeps to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    /// For text.
    Left,
    /// For numbers.
    Right,
}

/// A header, a rule and rows. Every cell is printed as [`plain`] text.
#[derive(Clone, Debug)]
pub struct Table {
    columns: Vec<(Align, usize)>,
    /// The cells of each line, separated by tabs, which no plain cell contains. `None` is a rule.
    lines: Vec<Option<Box<str>>>,
    stroke: &'static str,
}

impl Table {
    /// A table with these headings.
    pub fn new<'a>(columns: impl IntoIterator<Item = (&'a str, Align)>) -> Self {
        let (headings, columns): (Vec<_>, _) = columns
            .into_iter()
            .map(|(heading, align)| (heading, (align, 0)))
            .unzip();
        let mut table = Self {
            columns,
            lines: Vec::new(),
            stroke: "─",
        };
        table.row(headings);
        table.rule();
        table
    }

    /// Draws the rules with `-`.
    #[must_use]
    pub fn ascii(mut self, ascii: bool) -> Self {
        self.stroke = if ascii { "-" } else { "─" };
        self
    }

    /// Adds a row. It may have fewer cells than there are columns.
    pub fn row(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        let mut line = String::new();
        for (cell, (_, width)) in cells.into_iter().zip(&mut self.columns) {
            let cell = plain(cell.as_ref());
            *width = cell.width().min(MAX_WIDTH).max(*width);
            line.extend([&cell, "\t"]);
        }
        self.lines.push(Some(line.into()));
    }

    /// Adds a horizontal rule.
    pub fn rule(&mut self) {
        self.lines.push(None);
    }

    /// The rule as it is printed, without a newline.
    pub fn rule_text(&self) -> String {
        let width: usize = self.columns.iter().map(|(_, width)| width + GAP).sum();
        self.stroke.repeat(width.saturating_sub(GAP))
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        for line in &self.lines {
            let Some(line) = line else {
                writeln!(f, "{}", self.rule_text())?;
                continue;
            };
            text.clear();
            for (cell, &(align, width)) in line.split_terminator('\t').zip(&self.columns) {
                let padding = width.saturating_sub(cell.width());
                let before = if align == Align::Right { padding } else { 0 };
                text.extend(std::iter::repeat_n(' ', before));
                text.push_str(cell);
                text.extend(std::iter::repeat_n(' ', padding - before + GAP));
            }
            writeln!(f, "{}", text.trim_end())?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_line_up_around_wide_and_escaped_characters() {
        let mut table = Table::new([("name", Align::Left), ("n", Align::Right)]).ascii(true);
        table.row(["熱", "10"]);
        table.row(["a\tbc", "5"]);
        table.row(["alone"]);
        assert_eq!(
            table.to_string(),
            "name    n\n---------\n熱     10\na\\tbc   5\nalone\n"
        );
    }
}
