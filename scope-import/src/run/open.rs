//! From paths to a run.

use std::path::{Path, PathBuf};

use super::assemble::Assembly;
use super::model::Run;
use crate::error::Result;
use crate::input::{self, Options};

impl Run {
    /// Opens and checks `.spt` traces, HDF5 profiles and directories of them, as one run.
    ///
    /// # Errors
    /// If an input is missing, damaged or foreign, if two hold the same rank, or if they
    /// are of different jobs.
    pub fn open(inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self> {
        let inputs: Vec<_> = inputs
            .into_iter()
            .map(|path| path.as_ref().to_owned())
            .collect();
        Self::open_with(&inputs, &Options::default())
    }

    pub(crate) fn open_with(inputs: &[PathBuf], options: &Options) -> Result<Self> {
        let mut assembly = Assembly::default();
        if let Some(profile) = &options.merge {
            input::read(std::slice::from_ref(profile), options, |input| {
                assembly.add(input)
            })?;
            assembly.begin_merge(profile);
        }
        // A region is its name, and regions that stand for code get theirs on all ranks at once.
        let mut unnamed = Vec::new();
        let journals = input::read(inputs, options, |input| {
            if unnamed.is_empty() && !input.parts.iter().any(|part| part.has_code_regions) {
                return assembly.add(input);
            }
            unnamed.push(input);
            Ok(())
        })?;
        input::symbols::name_regions(&mut unnamed)?;
        (unnamed.into_iter()).try_for_each(|input| assembly.add(input))?;
        let mut run = assembly.finish(inputs)?;
        run.journals = journals;
        run.place_open_calls()?;
        Ok(run)
    }
}
