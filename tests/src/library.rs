//! The Rust libraries that Cargo has built, for tests that call `rustc` themselves.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde_json::Value;

use crate::Printed;

/// Makes Cargo print what it built.
pub const JSON: &str = "--message-format=json-render-diagnostics";

/// A library, and where its dependencies are. Only Cargo knows, as its layout changes.
#[derive(Clone)]
pub struct Library {
    file: PathBuf,
    directories: BTreeSet<PathBuf>,
}

impl Library {
    /// The library `name`, from what Cargo printed under [`JSON`].
    #[track_caller]
    pub fn of(built: &Printed, name: &str) -> Self {
        let (mut own, mut directories) = (Vec::new(), BTreeSet::new());
        for line in built.stdout.lines() {
            let message: Value = serde_json::from_str(line).unwrap_or_default();
            let files = message["filenames"].as_array().into_iter().flatten();
            let files = Vec::from_iter(files.filter_map(Value::as_str).map(PathBuf::from));
            directories.extend(files.iter().filter_map(|it| it.parent().map(PathBuf::from)));
            if message["target"]["name"] == name {
                own.extend(files);
            }
        }
        // The metadata is named as the build's own file; the `.rlib` may be a copy that builds share.
        let find = |kind: &str| own.iter().find(|it| it.extension() == Some(kind.as_ref()));
        let file = find("rmeta").or_else(|| find("rlib")).expect(name);
        let file = file.with_extension("rlib");
        Self { file, directories }
    }

    /// The flags with which `rustc` knows it as `alias`.
    pub fn flags(&self, alias: &str) -> Vec<String> {
        let searched = |it: &PathBuf| format!("-Ldependency={}", it.display());
        let own = format!("--extern={alias}={}", self.file.display());
        self.directories.iter().map(searched).chain([own]).collect()
    }
}
