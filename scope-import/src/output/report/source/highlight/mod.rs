//! Cuts source lines into classed tokens. The page turns them into text nodes, never into markup.
//!
//! Colouring needs no grammar, only to know where comments and strings end and which words are
//! keywords. So this takes one pass, whatever the text, and code that does not compile is no harder.

mod language;
mod lexer;
#[cfg(test)]
mod tests;
mod words;

use std::ops::Range;
use std::path::Path;

use self::language::Language;
use self::lexer::Lexer;
use self::words::Class;

/// Longer lines are generated code, and are cut.
const LONGEST_LINE: usize = 500;

/// Goes through a file once, from top to bottom.
pub struct Highlighter<'a> {
    lines: &'a [&'a str],
    lexer: Lexer,
    /// The first line that the lexer has not seen.
    next: usize,
}

impl<'a> Highlighter<'a> {
    pub fn new(path: &Path, lines: &'a [&'a str]) -> Self {
        Self {
            lines,
            lexer: Lexer::new(Language::of(path, lines)),
            next: 0,
        }
    }

    /// The tokens of each line in `range`, each with its class as its first letter. The range
    /// starts no earlier than the one before ended.
    pub fn excerpt(&mut self, range: Range<usize>) -> Vec<Vec<String>> {
        // A comment or a string may begin in the lines that are not shown.
        for line in &self.lines[self.next..range.start] {
            self.lexer.line(line, |_, _| ());
        }
        self.next = range.end;
        let lines = self.lines[range].iter();
        lines.map(|line| tokens(&mut self.lexer, line)).collect()
    }
}

fn tokens(lexer: &mut Lexer, line: &str) -> Vec<String> {
    let cut = line.char_indices().nth(LONGEST_LINE).map(|(at, _)| at);
    let mut room = cut.unwrap_or(line.len());
    let mut tokens = Vec::<String>::new();
    let mut push = |class: Class, text: &str| match tokens.last_mut() {
        _ if text.is_empty() => {}
        Some(last) if last.starts_with(class.letter()) => last.push_str(text),
        _ => tokens.push(format!("{}{text}", class.letter())),
    };
    lexer.line(line, |class, text| {
        let shown = text.len().min(room);
        room -= shown;
        push(class, &text[..shown]);
    });
    if cut.is_some() {
        push(Class::Plain, "…");
    }
    tokens
}
