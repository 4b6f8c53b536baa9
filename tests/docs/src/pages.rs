//! The text of the READMEs and the manual.

use std::fs;
use std::path::{Path, PathBuf};

/// The folders whose README has code.
pub const READMES: [&str; 7] = [
    "",
    "scope",
    "scope-core",
    "scope-fortran",
    "scope-fortran/build",
    "scope-import",
    "scope-mpi",
];

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub fn pages() -> Vec<(PathBuf, String)> {
    let root = root();
    let manual = fs::read_dir(root.join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let pages = manual.chain(READMES.map(|folder| root.join(folder).join("README.md")));
    let pages = pages.filter(|path| path.extension().is_some_and(|suffix| suffix == "md"));
    pages
        .map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
        .collect()
}

/// The blocks in one language, each with a name such as `docs_settings_12` for its page and line.
pub fn blocks(language: &str) -> Vec<(String, String)> {
    let mut blocks = Vec::new();
    for (path, text) in pages() {
        let page = path.strip_prefix(root()).unwrap().with_extension("");
        let page = page
            .to_string_lossy()
            .replace(['-', '/'], "_")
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
