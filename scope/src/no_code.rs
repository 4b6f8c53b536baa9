//! Stands in for `code` on the systems whose loader it does not know.

use std::path::Path;
use std::sync::Arc;

use scope_core::Region;
use scope_core::record::Recording;

/// No address has a region here.
pub fn region_at(_: usize, _: &str) -> Option<Region> {
    None
}

/// No address can be named here.
pub fn note_address(_: usize) -> bool {
    false
}

pub(crate) fn follow(_: &Arc<Recording>, _: &Path) {}

pub(crate) fn unfollow() {}

pub(crate) fn keep_binaries(_: &Path) {}

pub(crate) fn end_calls() {}
