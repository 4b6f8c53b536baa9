//! What a build script has asked for.

use std::path::PathBuf;

#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub(crate) files: Vec<PathBuf>,
    pub(crate) includes: Vec<PathBuf>,
    pub(crate) flags: Vec<String>,
    pub(crate) compiler: Option<PathBuf>,
    pub(crate) openmp: bool,
    pub(crate) instrument: bool,
    pub(crate) preprocess: bool,
}
