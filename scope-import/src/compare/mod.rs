//! `scope-import diff` and `check`.

use std::process::ExitCode;

use crate::error::{Error, Result};

#[derive(Debug, clap::Args)]
pub(crate) struct DiffArgs {}

#[derive(Debug, clap::Args)]
pub(crate) struct CheckArgs {}

pub(crate) fn diff(_: &DiffArgs) -> Result<()> {
    Err(Error::usage("this command is not available yet"))
}

pub(crate) fn check(_: &CheckArgs) -> Result<ExitCode> {
    Err(Error::usage("this command is not available yet"))
}
