//! Splits source text into statements, without comments and with continuation lines joined.

/// How lines are to be read.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    /// The last column that counts in fixed form; `None` in free form.
    pub(crate) fixed_width: Option<usize>,
    /// Whether lines that start with `!$` are code.
    pub(crate) openmp: bool,
}

pub(crate) fn split(text: &str, layout: Layout) -> Vec<String> {
    let mut splitter = Splitter::default();
    for line in text.trim_start_matches('\u{feff}').lines() {
        if line.starts_with('#') {
            continue;
        }
        let line = without_sentinel(line, layout);
        match layout.fixed_width {
            Some(width) => splitter.fixed_line(&line, width),
            None => splitter.free_line(&line),
        }
    }
    splitter.end_statement();
    splitter.statements
}

fn without_sentinel(line: &str, layout: Layout) -> String {
    let sentinels: &[&str] = match layout.fixed_width {
        _ if !layout.openmp => &[],
        Some(_) => &["!$ ", "c$ ", "C$ ", "*$ "],
        None => &["!$ "],
    };
    match sentinels
        .iter()
        .find(|s| line.trim_start().starts_with(**s))
    {
        Some(sentinel) => line.replacen(sentinel, "   ", 1),
        None => line.to_owned(),
    }
}

#[derive(Default)]
struct Splitter {
    statements: Vec<String>,
    current: String,
    /// The quote that opened the character constant we are in.
    quote: Option<char>,
}

impl Splitter {
    fn free_line(&mut self, line: &str) {
        let code = line.trim_start();
        if code.is_empty() || code.starts_with('!') {
            return;
        }
        match code.strip_prefix('&') {
            Some(rest) => self.push(rest),
            None => self.push(&format!(" {code}")),
        }
        match self.current.trim_end().strip_suffix('&') {
            Some(continued) => self.current.truncate(continued.len()),
            None => self.end_statement(),
        }
    }

    fn fixed_line(&mut self, line: &str, width: usize) {
        // A tab stands for the label field, and a digit after it marks a continuation.
        let line = match line.strip_prefix('\t') {
            Some(rest) if rest.starts_with(|c| matches!(c, '1'..='9')) => format!("     {rest}"),
            Some(rest) => format!("      {rest}"),
            None => line.to_owned(),
        };
        let continues = line.starts_with("     ") && !line[5..].starts_with([' ', '0']);
        let is_comment = line.starts_with(['c', 'C', 'd', 'D', '*'])
            || (!continues && line.trim_start().starts_with('!'));
        if is_comment || line.trim().is_empty() {
            return;
        }
        if !continues {
            self.end_statement();
        }
        // A short line counts as padded, so only a full one can end inside a word.
        let columns = line.chars().chain([' ']).take(width).skip(6);
        self.push(&columns.collect::<String>());
    }

    fn push(&mut self, code: &str) {
        for character in code.chars() {
            match (self.quote, character) {
                (None, '!') => return,
                (None, ';') => {
                    self.end_statement();
                    continue;
                }
                (None, '\'' | '"') => self.quote = Some(character),
                (Some(quote), _) if quote == character => self.quote = None,
                _ => {}
            }
            self.current.push(character);
        }
    }

    fn end_statement(&mut self) {
        self.quote = None;
        let statement = std::mem::take(&mut self.current);
        if !statement.trim().is_empty() {
            self.statements.push(statement.trim().to_owned());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn statements(text: &str, fixed_width: Option<usize>, openmp: bool) -> Vec<String> {
        let single_spaced = |s: &String| s.split_whitespace().collect::<Vec<_>>().join(" ");
        let layout = Layout {
            fixed_width,
            openmp,
        };
        split(text, layout).iter().map(single_spaced).collect()
    }

    #[test]
    fn free_form_lines_are_joined_across_comments_and_split_at_semicolons() {
        let text =
            "\u{feff}use & ! why\r\n! note\n\n  gr&\n  &id; use b\nprint *, 'a; use c ! &\n&d'";
        let expected = ["use grid", "use b", "print *, 'a; use c ! d'"];
        assert_eq!(statements(text, None, false), expected);
    }

    #[test]
    fn fixed_form_honours_comment_continuation_and_sequence_columns() {
        let text = format!(
            "C     use no\n      USE\n* x\n     !GRID\n{:72}SEQ10\n\tuse\n\t1 c",
            "      use b"
        );
        let expected = ["USE GRID", "use b", "use c"];
        assert_eq!(statements(&text, Some(72), false), expected);
    }

    #[test]
    fn conditional_lines_are_code_only_with_openmp() {
        let text = "!$    use threads\n!$omp parallel";
        for width in [None, Some(72)] {
            assert_eq!(statements(text, width, true), ["use threads"]);
            assert!(statements(text, width, false).is_empty());
        }
    }
}
