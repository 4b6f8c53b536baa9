//! Tells one build of a binary from another.

use std::fs::Metadata;
use std::time::UNIX_EPOCH;

use crate::model::Module;

/// The name of the directory, beside a trace, that holds the copies.
pub const DIRECTORY: &str = "scope-binaries";

/// Longer file names and build ids are cut, so that a copy's name fits any file system.
const MAX_NAME_CHARS: usize = 40;
const MAX_ID_BYTES: usize = 32;

/// The file name of a module's copy, such as `app@3f9c…`. It is different for each build.
pub fn name(module: &Module) -> String {
    let file = module
        .path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy();
    let file: String = file.chars().take(MAX_NAME_CHARS).collect();
    let build = match &module.build_id[..] {
        [] => format!("{:016x}{:016x}", module.file_size, module.modified_ns),
        id => hex(&id[..id.len().min(MAX_ID_BYTES)]),
    };
    format!("{file}@{build}")
}

/// The binary's own file name, if `name` is that of a copy.
pub(super) fn original(name: &str) -> Option<&str> {
    let (file, build) = name.rsplit_once('@')?;
    (!build.is_empty() && build.bytes().all(|it| it.is_ascii_hexdigit())).then_some(file)
}

/// Two digits for each byte.
pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Whether a file has the size and the time of writing that `module` had when it ran.
pub fn is_unchanged(module: &Module, file: &Metadata) -> bool {
    let modified = file
        .modified()
        .ok()
        .and_then(|it| it.duration_since(UNIX_EPOCH).ok());
    file.len() == module.file_size
        && modified.is_some_and(|it| it.as_nanos().try_into() == Ok(module.modified_ns))
}
