//! Chooses where a session keeps its calls.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use scope_core::journal::Spool;
use scope_core::record::Storage;
use scope_trace::output::{name_of, stem, with_suffix};

use super::owner::Owner;
use crate::error::{Error, warn};
use crate::settings::Config;

/// The storage that `config` asks for. A journal is created here, under `prefix`, `rank` and `id`.
pub(super) fn choose(
    config: &Config,
    prefix: &Path,
    owner: Owner,
    rank: u32,
    id: u64,
) -> Result<Storage, Error> {
    let limit = config.memory_limit.and_then(|bytes| bytes.try_into().ok());
    let memory = Storage::Memory {
        limit: limit.unwrap_or(usize::MAX),
    };
    match (config.journal, config.summary) {
        (false, false) => Ok(memory),
        (false, true) => Ok(Storage::Summary),
        (true, true) => Err(Error::Settings(
            "journal and summary are both on, but a summary keeps no calls to journal".into(),
        )),
        (true, false) => match create_journal(config, prefix, rank, id) {
            // Fortran's start never fails on a directory, which the program may create later.
            Err(error) if owner == Owner::Native => {
                warn(format_args!(
                    "{error}; recording in memory, without a journal"
                ));
                Ok(memory)
            }
            spool => spool.map(|spool| Storage::Journal(Arc::new(spool))),
        },
    }
}

fn create_journal(config: &Config, prefix: &Path, rank: u32, id: u64) -> Result<Spool, Error> {
    let mut prefix = prefix.to_owned();
    if let Some(directory) = &config.journal_dir {
        fs::create_dir_all(directory).map_err(|error| Error::writing(directory, &error))?;
        prefix = directory.join(name_of(&prefix));
    }
    let stem = stem(&prefix, rank);
    Spool::create(&stem, id)
        .map_err(|error| Error::writing(&with_suffix(&stem, ".*.journal"), &error))
}
