//! Finds the files that the inputs name.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::error::{At, Error, Result};

/// Each file once, however often it is named, with its length.
pub(super) fn files(inputs: &[PathBuf]) -> Result<Vec<(PathBuf, u64)>> {
    if inputs.is_empty() {
        return Err(Error::usage("no input was given"));
    }
    let (mut files, mut seen) = (Vec::new(), HashSet::new());
    for input in inputs {
        let paths = if input.is_dir() {
            in_directory(input)?
        } else {
            vec![trace_for(input)]
        };
        for path in paths {
            let metadata = fs::metadata(&path).at(&path)?;
            if !metadata.is_file() {
                return Err(Error::file(&path, "is not a regular file"));
            }
            if seen.insert(fs::canonicalize(&path).at(&path)?) {
                files.push((path, metadata.len()));
            }
        }
    }
    Ok(files)
}

/// A pattern such as `traces/*` also names the `.spx` files, which stand for their traces.
fn trace_for(path: &Path) -> PathBuf {
    let trace = path.with_extension("spt");
    if has_extension(path, "spx") && trace.exists() {
        trace
    } else {
        path.to_owned()
    }
}

fn in_directory(directory: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(directory).at(directory)?;
    let paths: Result<Vec<_>, _> = entries
        .map(|entry| entry.map(|entry| entry.path()))
        .collect();
    let mut paths = paths.at(directory)?;
    // The shorter first, so that rank 100000 follows rank 99999.
    paths.sort_by(|a, b| (a.as_os_str().len(), a).cmp(&(b.as_os_str().len(), b)));

    let (ranks, others): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| is_rank_file(path));
    if !ranks.is_empty() {
        return Ok(ranks);
    }
    let holds_traces = |path: &Path| {
        fs::read_dir(path).is_ok_and(|dir| dir.flatten().any(|entry| is_rank_file(&entry.path())))
    };
    let hint = others
        .iter()
        .find(|path| has_extension(path, "h5") || holds_traces(path));
    let hint = hint
        .map(|path| format!("; did you mean {}?", path.display()))
        .unwrap_or_default();
    Err(Error::file(
        directory,
        format!("has no *.spt or *_rank<N>.h5 files{hint}"),
    ))
}

fn is_rank_file(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let has_rank = stem
        .rsplit_once("_rank")
        .is_some_and(|(_, rank)| rank.parse::<u64>().is_ok());
    // macOS leaves a `._` file beside each one that it copies to another filesystem.
    !stem.starts_with("._") && (has_extension(path, "spt") || has_extension(path, "h5") && has_rank)
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own == extension)
}
