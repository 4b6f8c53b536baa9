//! The README's and the manual's text.

use std::fs;
use std::path::{Path, PathBuf};

pub fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let manual = fs::read_dir(root.join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let pages = manual.chain([root.join("README.md")]);
    let pages = pages.filter(|path| path.extension().is_some_and(|suffix| suffix == "md"));
    pages
        .map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
        .collect()
}

/// The blocks in one language, each with a name such as `settings_12` for its page and line.
pub fn blocks(language: &str) -> Vec<(String, String)> {
    let mut blocks = Vec::new();
    for (path, text) in pages() {
        let page = path
            .file_stem()
            .unwrap()
            .to_string_lossy()
            .replace('-', "_")
            .to_lowercase();
        let mut lines = text.lines().zip(1..);
        while let Some((line, number)) = lines.next() {
            let Some(tag) = line.trim_start().strip_prefix("```") else {
                continue;
            };
            let body = lines.by_ref().take_while(|(line, _)| line.trim() != "```");
            let code: String = body.flat_map(|(line, _)| [line, "\n"]).collect();
            if tag.trim_end_matches(",no_run") == language {
                blocks.push((format!("{page}_{number}"), code));
            }
        }
    }
    assert!(!blocks.is_empty(), "no block is tagged {language}");
    blocks
}
