//! What stands out in a run.

use crate::error::Result;
use crate::inspect::Section;
use crate::{Profile, Run, mpi};

pub(crate) fn inspect(_: &Run, _: &Profile, _: Option<&mpi::Analysis>) -> Result<Option<Section>> {
    Ok(None)
}
