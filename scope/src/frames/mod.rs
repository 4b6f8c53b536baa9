//! Time steps.

use crate::record::{Ledger, Snapshot};
use crate::{Config, Error};

pub(crate) mod api {}

/// What our other crates need of frames.
pub mod private {}

/// A session starts, or is taken over.
pub(crate) fn on_start(_: &Config, _: &mut Ledger) {}

/// A session has saved its last trace. An error leaves it active.
pub(crate) fn on_finish(_: &Config, _: &Snapshot) -> Result<(), Error> {
    Ok(())
}
