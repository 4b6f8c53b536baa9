//! Makes users' text safe to print.

use std::borrow::Cow;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// Deeper rows state their depth instead, so that deep recursion prints in linear space.
const MAX_INDENT: usize = 24;

/// `text` with an escape such as `\n` for each character that a terminal would act on.
pub fn plain(text: &str) -> Cow<'_, str> {
    if !text.contains(is_active) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len() + 8);
    for character in text.chars() {
        if is_active(character) {
            escaped.extend(character.escape_debug());
        } else {
            escaped.push(character);
        }
    }
    escaped.into()
}

/// Controls, line separators, and the marks that change the direction of text.
fn is_active(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` as one word of a shell's command, in quotes if it needs them.
pub fn shell_word(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "%+,-./:=@_".contains(c);
    if !text.is_empty() && text.chars().all(is_plain) {
        text.into()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}

/// `name` as a row of a tree.
pub fn indented(depth: usize, name: &str) -> String {
    let indent = "  ".repeat(depth.min(MAX_INDENT));
    if depth > MAX_INDENT {
        format!("{indent}[{depth}] {name}")
    } else {
        indent + name
    }
}

/// `text` in at most `width` terminal cells, ending in `...` if it was cut.
pub fn shortened(text: &str, width: usize) -> Cow<'_, str> {
    if text.width() <= width {
        return text.into();
    }
    let mut used = "...".len();
    let fits = |character: &char| {
        used += character.width().unwrap_or(0);
        used <= width
    };
    (text.chars().take_while(fits).collect::<String>() + "...").into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_terminal_acts_on_is_escaped() {
        assert_eq!(plain("a\n\x1b[2J\0\u{202e}"), r"a\n\u{1b}[2J\0\u{202e}");
        assert_eq!(plain("é \"<$/\\"), "é \"<$/\\");
    }

    #[test]
    fn text_is_cut_by_cells_not_bytes() {
        assert_eq!(shortened("熱熱熱熱", 8), "熱熱熱熱");
        assert_eq!(shortened("熱熱熱熱", 7), "熱熱...");
    }
}
