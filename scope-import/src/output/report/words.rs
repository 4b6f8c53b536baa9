//! Turns the terminal's words into the page's.

/// Spells microseconds `µs`, as the page's script does. A name in backticks stays as it is.
pub fn typeset(text: &str) -> String {
    let mut typeset = String::new();
    for (at, letter) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + letter.len_utf8()..]);
        let is_unit = letter == 'u'
            && (before.strip_suffix(' ')).is_some_and(|it| it.ends_with(char::is_numeric))
            && (after.strip_prefix('s')).is_some_and(|it| !it.starts_with(char::is_alphanumeric))
            && before.matches('`').count() % 2 == 0;
        typeset.push(if is_unit { 'µ' } else { letter });
    }
    typeset
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_unit_is_respelled() {
        assert_eq!(
            typeset("`nap 5 us` took 1.50 us, for 2 users of us: 9 us"),
            "`nap 5 us` took 1.50 µs, for 2 users of us: 9 µs"
        );
    }
}
