//! Time steps.

use crate::error::Result;
use crate::inspect::Section;
use crate::run::Run;

/// The options that this module adds to `inspect`.
#[derive(Debug, Default, clap::Args)]
pub(crate) struct InspectArgs {}

pub(crate) fn inspect(_: &Run, _: &InspectArgs) -> Result<Option<Section>> {
    Ok(None)
}
