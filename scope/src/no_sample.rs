//! Stands in for the sampler on the systems that it does not know.

use std::io;
use std::path::Path;
use std::sync::Arc;

use scope_core::record::Recording;

#[derive(Debug)]
pub(crate) enum Sampler {}

impl Sampler {
    pub(crate) fn start(_: &Arc<Recording>, _: &Path, _: u32) -> io::Result<Self> {
        Err(io::Error::other(
            "sampling needs Linux on x86-64 or AArch64",
        ))
    }

    pub(crate) fn collect(&self, _: &Path) -> Option<&'static str> {
        match *self {}
    }

    pub(crate) fn restart_counts(&self) {
        match *self {}
    }
}
