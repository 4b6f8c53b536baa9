//! Cuts source lines into classed tokens. The page turns them into text nodes, never into markup.

use std::path::Path;
use std::sync::LazyLock;

use syntect::easy::ScopeRegionIterator;
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxSet};

/// Longer lines are generated code: they are cut, and too slow to highlight.
const LONGEST_LINE: usize = 500;
const PLAIN: char = ' ';

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_no_newlines);

/// The first that matches gives a token's class, which `page/style/source.css` colours.
static CLASSES: LazyLock<[(Scope, char); 9]> = LazyLock::new(|| {
    [
        ("comment", 'c'),
        ("string", 's'),
        ("constant", 'n'),
        ("keyword.operator", PLAIN),
        ("keyword", 'k'),
        ("storage", 'k'),
        ("entity.name", 'f'),
        ("support", 't'),
        ("meta.annotation", 't'),
    ]
    .map(|(name, class)| (Scope::new(name).expect("a valid scope name"), class))
});

/// The tokens of each line, each with its class as its first letter.
pub fn highlight(path: &Path, lines: &[&str]) -> Vec<Vec<String>> {
    let ending = path
        .extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    let ending = match ending.as_str() {
        "ftn" | "f77" => "f",
        "f18" | "fypp" | "cuf" | "inc" => "f90",
        "h" | "cu" => "cpp",
        other => other,
    };
    let syntax = SYNTAXES.find_syntax_by_extension(ending);
    let mut parser = ParseState::new(syntax.unwrap_or(SYNTAXES.find_syntax_plain_text()));
    let mut scopes = ScopeStack::new();
    let tokens = |line: &&str| match line.char_indices().nth(LONGEST_LINE) {
        Some((cut, _)) => vec![format!("{PLAIN}{}…", &line[..cut])],
        None => {
            tokens(line, &mut parser, &mut scopes).unwrap_or_else(|| vec![format!("{PLAIN}{line}")])
        }
    };
    lines.iter().map(tokens).collect()
}

fn tokens(line: &str, parser: &mut ParseState, scopes: &mut ScopeStack) -> Option<Vec<String>> {
    let changes = parser.parse_line(line, &SYNTAXES).ok()?;
    let mut tokens = Vec::<String>::new();
    for (text, change) in ScopeRegionIterator::new(&changes, line) {
        scopes.apply(change).ok()?;
        let is_open = |kind: Scope| {
            scopes
                .as_slice()
                .iter()
                .any(|&open| kind.is_prefix_of(open))
        };
        let class = CLASSES.iter().find(|(kind, _)| is_open(*kind));
        let class = class.map_or(PLAIN, |&(_, class)| class);
        match tokens.last_mut() {
            _ if text.is_empty() => {}
            Some(last) if last.starts_with(class) => last.push_str(text),
            _ => tokens.push(format!("{class}{text}")),
        }
    }
    Some(tokens)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_language_is_highlighted_and_keeps_its_text() {
        for (file, line, expected) in [
            (
                "a.rs",
                "let s = \"<b>\"; // why",
                ["klet", "s\"<b>\"", "c// why"],
            ),
            ("a.F90", "call f('x') ! why", ["kcall", "s'x'", "c! why"]),
            (
                "a.c",
                "return 12; /* why */",
                ["kreturn", "n12", "c/* why */"],
            ),
        ] {
            let tokens = &highlight(Path::new(file), &[line])[0];
            assert_eq!(
                String::from_iter(tokens.iter().map(|token| &token[1..])),
                line
            );
            for token in expected {
                assert!(
                    tokens.iter().any(|found| found == token),
                    "{token} in {tokens:?}"
                );
            }
        }
    }
}
