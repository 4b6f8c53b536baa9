//! Says where a text breaks its format.

/// The line, from 1, that `offset` is on.
pub fn line_at(text: &[u8], offset: usize) -> usize {
    1 + text.iter().take(offset).filter(|&&b| b == b'\n').count()
}

/// Quotes the line, which shows a comment, a curly quote or a backslash better than words do.
pub fn syntax_error(format: &str, text: &str, offset: usize, cause: &str) -> String {
    let last = text.trim_end().len().saturating_sub(1);
    let line = line_at(text.as_bytes(), offset.min(last));
    let content = text.lines().nth(line - 1).unwrap_or_default();
    // What a word processor or a web page puts in can hardly be seen in the quotation.
    let hint = match content.find(['\u{a0}', '“', '”', '‘', '’']) {
        Some(_) => " (the line has a no-break space or a curly quote)",
        None => "",
    };
    let excerpt: String = content.trim().chars().take(80).collect();
    format!("line {line} is not valid {format}: {cause}{hint}, in `{excerpt}`")
        .replace(char::is_control, " ")
}
