//! Finds the tokens of one line after another, and remembers what a line leaves open.

use rustc_hash::FxHashMap;

use super::language::Language::{self, C, FixedFortran, FreeFortran, Python, Rust};
use super::words::{Class, words};

/// The class of the token that a text starts with, and its length in bytes.
type Token = (Class, usize);

/// A comment or a string whose end is still to come.
enum Open {
    Comment {
        depth: usize,
    },
    String {
        end: String,
        escapes: bool,
        spans_lines: bool,
    },
}

pub struct Lexer {
    language: Language,
    words: FxHashMap<&'static str, Class>,
    open: Option<Open>,
    /// The class of the line's last token that is not blank.
    previous: Option<Class>,
    /// The brackets that are open in this line's Rust attribute.
    attribute_depth: usize,
}

impl Lexer {
    pub fn new(language: Language) -> Self {
        Self {
            language,
            words: words(language),
            open: None,
            previous: None,
            attribute_depth: 0,
        }
    }

    /// Hands all of `line` to `emit`, piece by piece.
    pub fn line(&mut self, line: &str, mut emit: impl FnMut(Class, &str)) {
        (self.previous, self.attribute_depth) = (None, 0);
        let mut at = 0;
        if self.language.is_fortran() {
            // These may stand between the lines of a continued string.
            if let Some(class) = self.fortran_remark(line) {
                return emit(class, line);
            }
        }
        if self.language == FixedFortran {
            match continuation_mark(line) {
                Some(end) => at = end,
                None => self.open = None,
            }
            emit(Class::Plain, &line[..at]);
        }
        while at < line.len() {
            let (before, rest) = line.split_at(at);
            let (class, length) = match self.open.take() {
                Some(open) => self.close(open, rest),
                None => self.token(before, rest),
            };
            let text = &rest[..length];
            if !text.trim_start().is_empty() {
                self.previous = Some(class);
            }
            emit(class, text);
            at += length;
        }
        let is_continued = match self.language {
            FixedFortran => true, // The next line tells.
            FreeFortran => line.trim_end().ends_with('&'),
            Rust | C | Python => line.ends_with('\\'),
        };
        if matches!(
            self.open,
            Some(Open::String {
                spans_lines: false,
                ..
            })
        ) && !is_continued
        {
            self.open = None;
        }
    }

    /// The class of a line that is all comment, or a directive such as `!$omp`.
    fn fortran_remark(&self, line: &str) -> Option<Class> {
        let text = match self.language {
            FixedFortran if line.starts_with(['c', 'C', '*']) => &line[1..],
            FixedFortran if continuation_mark(line).is_some() => return None,
            _ => line.trim_start().strip_prefix('!')?,
        };
        let is_directive = text.starts_with('$') || text.get(3..4) == Some("$");
        Some(if is_directive {
            Class::Builtin
        } else {
            Class::Comment
        })
    }

    fn token(&mut self, before: &str, rest: &str) -> Token {
        let is_first = self.previous.is_none();
        let is_fortran = self.language.is_fortran();
        match (self.language, rest.as_bytes()) {
            (Rust | C, [b'/', b'/', ..]) | (Python, [b'#', ..]) => (Class::Comment, rest.len()),
            (_, [b'!', ..] | [b'#', b'!', ..]) if is_fortran => (Class::Comment, rest.len()),
            (Rust | C, [b'/', b'*', ..]) => {
                self.open = Some(Open::Comment { depth: 1 });
                (Class::Comment, 2)
            }
            (Rust, [b'\'', ..]) => character_or_lifetime(rest),
            (Python, [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..]) => self.quote(&rest[..3]),
            (_, [b'"' | b'\'', ..]) => self.quote(&rest[..1]),
            (Rust, [b'#', b'[', ..] | [b'#', b'!', b'[', ..]) => {
                self.attribute_depth = 1;
                (Class::Builtin, span(rest, |c| c != '[') + 1)
            }
            (Rust, [bracket @ (b'[' | b']'), ..]) if self.attribute_depth > 0 => {
                match bracket {
                    b'[' => self.attribute_depth += 1,
                    _ => self.attribute_depth -= 1,
                }
                (Class::Builtin, 1)
            }
            (Python, [b'@', ..]) if is_first => (
                Class::Builtin,
                1 + span(&rest[1..], |c| is_in_word(c) || c == '.'),
            ),
            (C | FreeFortran | FixedFortran, [b'#', ..]) if is_first => {
                let name = 1 + span(&rest[1..], |c| c == ' ' || c == ':');
                (Class::Keyword, name + span(&rest[name..], is_in_word))
            }
            (C, [b'<', ..])
                if self.previous == Some(Class::Keyword)
                    && before.trim_end().ends_with("include") =>
            {
                (
                    Class::String,
                    rest.find('>').map_or(rest.len(), |at| at + 1),
                )
            }
            (_, [b'0'..=b'9', ..]) => (Class::Constant, self.number(rest)),
            (_, [b'.', b'0'..=b'9', ..]) if self.language != Rust => {
                (Class::Constant, self.number(rest))
            }
            (_, [b'.', ..]) if is_fortran => dotted_operator(rest)
                .map_or((Class::Plain, 1), |word| {
                    (self.class_of(word).unwrap_or(Class::Keyword), word.len())
                }),
            _ if rest.starts_with(is_in_word) => self
                .raw_string(rest)
                .unwrap_or_else(|| self.word(before, rest)),
            _ => (self.plain(), rest.chars().next().map_or(0, char::len_utf8)),
        }
    }

    fn plain(&self) -> Class {
        if self.attribute_depth > 0 {
            Class::Builtin
        } else {
            Class::Plain
        }
    }

    fn class_of(&self, word: &str) -> Option<Class> {
        match self.language.is_fortran() {
            true => self.words.get(word.to_ascii_lowercase().as_str()).copied(),
            false => self.words.get(word).copied(),
        }
    }

    fn word(&self, before: &str, rest: &str) -> Token {
        let (word, after) = rest.split_at(span(rest, is_in_word));
        let next = after.trim_start();
        let is_assigned = next.starts_with('=') && !next.starts_with("==");
        let is_fortran = self.language.is_fortran();
        let is_member = before.ends_with(if is_fortran { '%' } else { '.' });
        let class = match (self.language, self.class_of(word)) {
            (Rust, None) if after.starts_with('!') && !after.starts_with("!=") => {
                return (Class::Builtin, word.len() + 1);
            }
            // Fortran reserves no word: `value` and `size` make good variables.
            _ if is_fortran && (is_member || is_assigned) => Class::Plain,
            (_, None | Some(Class::Builtin)) if self.previous == Some(Class::Definer) => {
                Class::Definition
            }
            (_, Some(Class::Builtin)) if is_member || is_fortran && !next.starts_with('(') => {
                Class::Plain
            }
            (_, Some(class)) => class,
            // C has no word for it, but calls are indented and definitions are not.
            (C, None) if after.starts_with('(') && is_only_a_type(before) => Class::Definition,
            (_, None) => self.plain(),
        };
        (class, word.len())
    }

    /// The length of a number such as `1.5e-3_dp`, `0xFFu8` or `1'000`.
    fn number(&self, text: &str) -> usize {
        let is_hex = text.starts_with("0x") || text.starts_with("0X");
        let exponents: &[u8] = match self.language {
            _ if is_hex => b"pP",
            FreeFortran | FixedFortran => b"eEdDqQ",
            _ => b"eE",
        };
        let bytes = text.as_bytes();
        let goes_on = |at: usize| match bytes[at..] {
            // Not `1..2`, `1.max(2)` or `1.and.`.
            [b'.', next, ..] if self.language == Rust => {
                next != b'.' && !next.is_ascii_alphabetic()
            }
            [b'.', ..] => dotted_operator(&text[at..]).is_none(),
            // Not the minus of `1usize-1`.
            [b'+' | b'-', ..] => {
                exponents.contains(&bytes[at - 1])
                    && (is_hex || !bytes[at - 2].is_ascii_alphabetic())
            }
            [b'\'', next, ..] => self.language == C && next.is_ascii_hexdigit(),
            [byte, ..] => byte.is_ascii_alphanumeric() || byte == b'_',
            [] => false,
        };
        (1..bytes.len())
            .find(|&at| !goes_on(at))
            .unwrap_or(bytes.len())
    }

    fn quote(&mut self, quote: &str) -> Token {
        self.open = Some(Open::String {
            end: quote.to_owned(),
            escapes: !self.language.is_fortran(),
            spans_lines: self.language == Rust || quote.len() > 1,
        });
        (Class::String, quote.len())
    }

    /// Opens `r#"…"#` or `R"tag(…)tag"`. The limits on their delimiters are the languages' own.
    fn raw_string(&mut self, rest: &str) -> Option<Token> {
        let (prefix, after) = rest.split_at(span(rest, is_in_word));
        let (end, length) = match (self.language, prefix) {
            (Rust, "r" | "br" | "cr") => {
                let hashes = after.bytes().take(256).position(|byte| byte != b'#')?;
                after[hashes..].strip_prefix('"')?;
                (format!("\"{}", &after[..hashes]), hashes + 1)
            }
            (C, "R" | "LR" | "uR" | "UR" | "u8R") => {
                let tag = after.strip_prefix('"')?;
                let length = tag.bytes().take(17).position(|byte| byte == b'(')?;
                (format!("){}\"", &tag[..length]), length + 2)
            }
            _ => return None,
        };
        self.open = Some(Open::String {
            end,
            escapes: false,
            spans_lines: true,
        });
        Some((Class::String, prefix.len() + length))
    }

    /// Reads to the end of what is `open`, or else to the end of the line and leaves it open.
    fn close(&mut self, mut open: Open, rest: &str) -> Token {
        let class = match open {
            Open::Comment { .. } => Class::Comment,
            Open::String { .. } => Class::String,
        };
        let mut at = 0;
        while at < rest.len() {
            at += match (&mut open, &rest.as_bytes()[at..]) {
                (Open::Comment { depth: 1 }, [b'*', b'/', ..]) => return (class, at + 2),
                (Open::Comment { depth }, [b'*', b'/', ..]) => {
                    *depth -= 1;
                    2
                }
                (Open::Comment { depth }, [b'/', b'*', ..]) if self.language == Rust => {
                    *depth += 1;
                    2
                }
                (Open::String { escapes: true, .. }, [b'\\', ..]) => 2,
                (Open::String { end, .. }, here) if here.starts_with(end.as_bytes()) => {
                    return (class, at + end.len());
                }
                _ => 1,
            };
        }
        self.open = Some(open);
        (class, rest.len())
    }
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The length of the start of `text` whose characters all `belong`.
fn span(text: &str, belongs: impl Fn(char) -> bool) -> usize {
    text.find(|c| !belongs(c)).unwrap_or(text.len())
}

/// Whether the start of a line of C is like `static double *` or `void Grid::`.
fn is_only_a_type(text: &str) -> bool {
    // From the end, so that a line of many calls is not read again for each.
    let is_in_type = |c| is_in_word(c) || " *&:<>,".contains(c);
    text.starts_with(is_in_word) && text.chars().rev().all(is_in_type)
}

/// Where the mark in column 6 ends, with which fixed-form Fortran continues the line before.
fn continuation_mark(line: &str) -> Option<usize> {
    let mark = line.strip_prefix("     ")?.chars().next()?;
    (mark != '0' && !mark.is_whitespace()).then(|| 5 + mark.len_utf8())
}

/// Fortran's `.and.` or `.true.`, if `text` starts with the like.
fn dotted_operator(text: &str) -> Option<&str> {
    let letters = span(text.strip_prefix('.')?, |c| c.is_ascii_alphabetic());
    (letters > 0 && text[1 + letters..].starts_with('.')).then(|| &text[..letters + 2])
}

/// Rust's `'a'`, `'\''` or `'a`.
fn character_or_lifetime(text: &str) -> Token {
    let mut characters = text.char_indices().skip(1);
    let closing = match characters.next() {
        Some((_, '\\')) => characters
            .skip(1)
            .take("{10FFFF}'".len())
            .find(|&(_, c)| c == '\''),
        _ => characters.next().filter(|&(_, c)| c == '\''),
    };
    match closing {
        Some((at, _)) => (Class::String, at + 1),
        None => (Class::Keyword, 1 + span(&text[1..], is_in_word)),
    }
}
