//! The command has two names. Help and hints use the one that the user typed.

use std::env;
use std::path::Path;

/// `scope` or `scope-import`.
pub(crate) fn command() -> &'static str {
    let called = env::args_os().next().unwrap_or_default();
    match Path::new(&called).file_stem() {
        Some(name) if name == "scope" => "scope",
        _ => "scope-import",
    }
}
