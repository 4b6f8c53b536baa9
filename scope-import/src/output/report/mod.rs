//! The report: one HTML file that works offline.
//!
//! [`gather`] reduces a run to the [`data`] that is shown, and `page` embeds that beside the script
//! and the style in the crate's `page/` directory.

mod breakdown;
mod columns;
pub(crate) mod data;
mod figures;
mod files;
mod gather;
mod mpi;
mod nested;
mod openmp;
mod pack;
mod page;
mod ranks;
mod regions;
mod runs;
mod samples;
mod sections;
mod selection;
mod sites;
mod source;
mod steps;
pub(crate) mod timeline;
mod waiting;
mod words;

pub(crate) use gather::{Options, gather};
pub(crate) use page::write;
pub(crate) use source::Root;

use crate::analysis::timeline::Detail;

/// A block takes up to about 10 bytes, so this keeps the timeline to half of a 10 MB page.
pub(crate) const DETAIL: Detail = Detail {
    blocks: 500_000,
    lanes: 16_384,
};
