//! Explains a run's MPI traffic and waits.

mod model;

pub use model::*;

use crate::error::Result;
use crate::inspect::Section;
use crate::{Profile, Run};

pub(crate) fn analyse(_: &Run, _: &Profile) -> Result<Option<Analysis>> {
    Ok(None)
}

pub(crate) fn section(_: &Run, _: &Profile, _: &Analysis) -> Section {
    Section::default()
}
