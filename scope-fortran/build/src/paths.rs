//! Makes `__FILE__` read as Rust's `file!()` does: from the root of the workspace.
//!
//! `__FILE__` is the path that the compiler was given, and Fortran compilers cannot remap it. So
//! the compiler, which runs in `OUT_DIR`, reaches the sources through links there. Its debug
//! information is remapped to the root, so that a hot line names the source and not a link.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// The workspace's root, unless the package is one that Cargo downloaded.
pub(crate) fn workspace_root() -> Option<PathBuf> {
    let mut cargo = Command::new(env::var_os("CARGO")?);
    cargo.args(["locate-project", "--workspace", "--message-format", "plain"]);
    let manifest = String::from_utf8(cargo.output().ok()?.stdout).ok()?;
    let root = Path::new(manifest.trim_end()).parent()?;
    let downloaded = env::var_os("CARGO_HOME").is_some_and(|home| root.starts_with(home));
    (!downloaded).then(|| root.to_owned())
}

/// The path of `source` below `root`, if that can be made to lead to it from `out` too.
pub(crate) fn shortened(source: &Path, root: &Path, out: &Path) -> Option<PathBuf> {
    let relative = source.strip_prefix(root).ok()?;
    // A link to the directory and not to the file, which may include its neighbours.
    let top = relative.parent()?.components().next()?;
    let (original, link) = (root.join(top), out.join(top));
    if out.starts_with(&original) {
        return None;
    }
    if fs::read_link(&link).is_ok_and(|old| old != original) {
        fs::remove_file(&link).ok()?;
    }
    // Where the link exists already or cannot be made, the check below decides.
    #[cfg(unix)]
    let _ = std::os::unix::fs::symlink(&original, &link);
    (fs::read_link(&link).ok()? == original).then(|| relative.to_owned())
}
