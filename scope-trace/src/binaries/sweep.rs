//! Deletes the copies that no trace needs any more.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::time::Duration;

use super::identity::{name, original};
use crate::model::Module;
use crate::output::directory_of;
use crate::spx;

/// A run that is under way or was killed has no trace yet. So this many of the newest builds of a
/// binary stay without one, for this long.
const SPARED_BUILDS: usize = 4;
const SPARED_FOR: Duration = Duration::from_secs(30 * 24 * 3600);

/// `running` are the modules of this process.
pub(super) fn sweep(store: &Path, running: &[Module]) -> io::Result<()> {
    let mut builds = BTreeMap::<_, Vec<_>>::new();
    for entry in fs::read_dir(store)?.flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if let Some(binary) = original(&name).map(str::to_owned) {
            let metadata = entry.metadata()?;
            let age = metadata.created().ok().and_then(|it| it.elapsed().ok());
            builds
                .entry(binary)
                .or_default()
                .push((Reverse(metadata.modified()?), age, name));
        }
    }
    let mut unwanted = BTreeSet::new();
    for mut builds in builds.into_values() {
        builds.sort();
        for (newer, (_, age, name)) in builds.into_iter().enumerate() {
            if newer >= SPARED_BUILDS || age > Some(SPARED_FOR) {
                unwanted.insert(name);
            }
        }
    }
    spare(running, &mut unwanted);
    spare_for_traces(directory_of(store), 1, &mut unwanted)?;
    unwanted
        .iter()
        .try_for_each(|name| fs::remove_file(store.join(name)))
}

fn spare(modules: &[Module], unwanted: &mut BTreeSet<String>) {
    modules
        .iter()
        .for_each(|module| _ = unwanted.remove(&name(module)));
}

/// Looks `depth` folders down, where child processes write and people put runs away.
fn spare_for_traces(
    directory: &Path,
    depth: u32,
    unwanted: &mut BTreeSet<String>,
) -> io::Result<()> {
    for entry in fs::read_dir(directory)?.flatten() {
        let (path, kind) = (entry.path(), entry.file_type()?);
        if unwanted.is_empty() {
            break;
        } else if kind.is_dir() && depth > 0 {
            let _ = spare_for_traces(&path, depth - 1, unwanted);
        } else if kind.is_file() && path.extension().is_some_and(|it| it == "spx") {
            spare(
                &spx::modules(File::open(path)?).unwrap_or_default(),
                unwanted,
            );
        }
    }
    Ok(())
}
