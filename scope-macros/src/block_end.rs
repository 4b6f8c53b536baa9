//! Where the block around a `region!` ends.
//!
//! A macro is shown nothing outside its own arguments, so this reads the source file. Whenever
//! that fails, the region's location just has no end.

use proc_macro2::TokenStream;
use quote::quote;

/// A line and a column in characters, both counted from 1.
type Position = (usize, usize);

/// An expression for the `Option<Extent>` that `Source::new` takes.
pub(crate) fn extent(first_line: usize, (line, column): Position) -> TokenStream {
    let [first_line, line, column] =
        [first_line, line, column].map(proc_macro2::Literal::usize_unsuffixed);
    quote!(::core::option::Option::Some((#first_line, #line, #column)))
}

pub(crate) fn region_extent(name: proc_macro::TokenStream) -> TokenStream {
    let found = first_span(name).and_then(|span| {
        let source = std::fs::read_to_string(span.local_file()?).ok()?;
        find(&source, (span.line(), span.column()))
    });
    match found {
        Some((first_line, end)) => extent(first_line, end),
        None => quote!(::core::option::Option::None),
    }
}

fn first_span(tokens: proc_macro::TokenStream) -> Option<proc_macro::Span> {
    match tokens.into_iter().next()? {
        proc_macro::TokenTree::Group(group) if group.delimiter() == proc_macro::Delimiter::None => {
            first_span(group.stream())
        }
        token => Some(token.span()),
    }
}

/// The line of the `region!` whose argument starts at `name`, and the end of its block.
fn find(source: &str, name: Position) -> Option<(usize, Position)> {
    let (before, after) = source.split_at(offset(source, name)?);
    let call = before
        .trim_end()
        .strip_suffix('(')?
        .strip_suffix("region!")?;
    let end = before.len() + closing_brace(after)?;
    Some((position(call).0, position(&source[..end])))
}

fn offset(source: &str, (line, column): Position) -> Option<usize> {
    let lines_before = source.split_inclusive('\n').take(line.checked_sub(1)?);
    let start: usize = lines_before.map(str::len).sum();
    Some(
        start
            + source[start..]
                .char_indices()
                .nth(column.checked_sub(1)?)?
                .0,
    )
}

/// The position of the character that follows `text`.
fn position(text: &str) -> Position {
    let last_line = text.rsplit('\n').next().unwrap_or(text);
    (
        text.matches('\n').count() + 1,
        last_line.chars().count() + 1,
    )
}

/// The offset of the first `}` that closes nothing in `code`.
fn closing_brace(code: &str) -> Option<usize> {
    let mut depth = 0_usize;
    let mut rest = code;
    loop {
        let mut chars = rest.chars();
        let first = chars.next()?;
        let after = chars.as_str();
        rest = match first {
            '}' if depth == 0 => return Some(code.len() - rest.len()),
            '{' | '}' => {
                depth = if first == '{' { depth + 1 } else { depth - 1 };
                after
            }
            '/' if after.starts_with('/') => after.split_once('\n')?.1,
            '/' if after.starts_with('*') => skip_comment(&after[1..])?,
            '"' => skip_quoted(after, '"')?,
            // Otherwise it is a lifetime or a label.
            '\'' if after.starts_with('\\') || after.chars().nth(1) == Some('\'') => {
                skip_quoted(after, '\'')?
            }
            'r' => skip_raw_string(after).unwrap_or(after),
            _ => after,
        };
    }
}

fn skip_quoted(text: &str, quote: char) -> Option<&str> {
    let mut chars = text.chars();
    loop {
        match chars.next()? {
            '\\' => drop(chars.next()),
            c if c == quote => return Some(chars.as_str()),
            _ => {}
        }
    }
}

fn skip_raw_string(after_r: &str) -> Option<&str> {
    let opened = after_r.trim_start_matches('#');
    let hashes = &after_r[..after_r.len() - opened.len()];
    Some(
        opened
            .strip_prefix('"')?
            .split_once(&format!("\"{hashes}"))?
            .1,
    )
}

fn skip_comment(mut text: &str) -> Option<&str> {
    let mut depth = 1_usize;
    while depth > 0 {
        if let Some(rest) = text.strip_prefix("*/") {
            (depth, text) = (depth - 1, rest);
        } else if let Some(rest) = text.strip_prefix("/*") {
            (depth, text) = (depth + 1, rest);
        } else {
            text = &text[text.chars().next()?.len_utf8()..];
        }
    }
    Some(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn braces_in_literals_and_comments_do_not_end_the_block() {
        for code in [
            "if a { b } else { c }",
            r#""}\"}" "\\""#,
            r###"r"\" br##"}"#}"## r#type"###,
            r#"'}' '\'' '"' b'{' '\u{7d}' 'é'"#,
            "'outer: loop { f::<'a, 'b>() }",
            "// }\n /* } /* } */ é } */ a / b",
        ] {
            assert_eq!(
                closing_brace(&format!("{code} }} }}")),
                Some(code.len() + 1),
                "{code}"
            );
        }
    }

    #[test]
    fn columns_count_characters() {
        let source = "{\r\n/*é*/ region!(\n\"é\"); }\n";
        assert_eq!(find(source, (3, 1)), Some((2, (3, 7))));
    }

    #[test]
    fn a_source_that_does_not_match_gives_no_end() {
        assert_eq!(find("{ timed!(\"a\"); }", (1, 10)), None);
        assert_eq!(find("{ region!(\"a\");", (1, 11)), None);
        assert_eq!(find("{}", (7, 1)), None);
        assert_eq!(find("{}", (0, 0)), None);
    }
}
