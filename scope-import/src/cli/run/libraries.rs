//! Finds the libraries that go into the program, relative to this command.
//!
//! | Library | Installed | In Cargo's target directory |
//! |---|---|---|
//! | the recorder | `lib/libscope_preload.so` | `libscope_preload.so` |
//! | wrappers, for each MPI | `lib/scope-mpi*/libscope_mpi.so` | `scope-mpi*/libscope_mpi.so` |

use std::fs::{self, File};
use std::os::fd::IntoRawFd;
use std::path::{Path, PathBuf};
use std::{env, iter, process};

use scope_trace::output::{directory_of, name_of};
use scope_trace::supervisor::{Wrappers, is_mpi_library};

use super::elf::Linkage;
use crate::error::{At, Error, Result};

const RECORDER: &str = "libscope_preload.so";
const WRAPPERS: &str = "libscope_mpi.so";
const WRAPPERS_DIRECTORY: &str = "scope-mpi";

pub(super) struct Libraries {
    pub recorder: String,
    pub wrappers: Vec<Wrappers>,
    /// Where the recorder is, and so where further wrappers would be found.
    home: PathBuf,
}

impl Libraries {
    pub(super) fn find(first: &[PathBuf]) -> Result<Self> {
        let command = env::current_exe()?;
        let (bin, prefix) = (directory_of(&command), directory_of(directory_of(&command)));
        let mut places = Vec::new();
        for directory in first {
            places.push(fs::canonicalize(directory).at(directory)?);
        }
        places.extend([bin.to_owned(), prefix.join("lib")]);
        let Some(home) = places.iter().find(|place| place.join(RECORDER).is_file()) else {
            return Err(missing_recorder(bin, prefix));
        };

        let mut wrappers = Vec::new();
        for directory in places.iter().flat_map(|place| with_mpi_folders(place)) {
            let library = directory.join(WRAPPERS);
            let needs = Linkage::of(&library).map(|it| it.needs).unwrap_or_default();
            if let Some(mpi) = needs.into_iter().find(|name| is_mpi_library(name)) {
                let library = preloadable(&library)?;
                wrappers.push(Wrappers { mpi, library });
            }
        }
        Ok(Self {
            recorder: preloadable(&home.join(RECORDER))?,
            wrappers,
            home: home.clone(),
        })
    }

    /// What to do about a program whose MPI, in a file of this name, was not traced.
    pub(super) fn advice_for(&self, mpi: &str) -> String {
        match self.wrappers.iter().find(|it| mpi.starts_with(&it.mpi)) {
            Some(Wrappers { library, .. }) => format!(
                "if the program has a recorder of its own, link it with scope-mpi; if it opens MPI \
                 late, as Python does, put `env LD_PRELOAD={library}` before it"
            ),
            None => format!(
                "no wrappers fit {mpi}; with that MPI's compilers in MPICC and MPIFC, run scope's \
                 `scripts/build-mpi {}`",
                self.free_folder().display()
            ),
        }
    }

    fn free_folder(&self) -> PathBuf {
        let numbered = (2..).map(|number| format!("{WRAPPERS_DIRECTORY}-{number}"));
        let names = iter::once(WRAPPERS_DIRECTORY.into()).chain(numbered);
        let mut folders = names.map(|name| self.home.join(name));
        folders.find(|it| !it.exists()).unwrap_or_default()
    }
}

fn missing_recorder(bin: &Path, prefix: &Path) -> Error {
    let is_in_target_directory = bin.join(".cargo-lock").exists();
    let remedy = match is_in_target_directory {
        true if bin.ends_with("release") => "cargo build --release -p scope-preload".into(),
        true => "cargo build -p scope-preload".into(),
        false => format!("scripts/install --no-command {}", prefix.display()),
    };
    Error::usage(format!(
        "{RECORDER} is not in {} or {}; in scope's source, run `{remedy}`",
        bin.display(),
        prefix.join("lib").display(),
    ))
}

/// `place`, and the folders in it that `scripts/build-mpi` may have filled.
fn with_mpi_folders(place: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(place).into_iter().flatten().flatten();
    let is_for_mpi = |path: &PathBuf| {
        name_of(path)
            .to_string_lossy()
            .starts_with(WRAPPERS_DIRECTORY)
    };
    let mut folders = Vec::from_iter(entries.map(|entry| entry.path()).filter(is_for_mpi));
    folders.push(place.to_owned());
    folders.sort();
    folders
}

/// The loader splits its list at spaces and colons and expands `$`, with no way to quote them. A
/// directory that has any is reached through a descriptor, which stays open while we run.
fn preloadable(library: &Path) -> Result<String> {
    if let Some(path) = library.to_str().filter(|it| !it.contains([' ', ':', '$'])) {
        return Ok(path.into());
    }
    let (directory, name) = (directory_of(library), name_of(library).display());
    let descriptor = File::open(directory).at(directory)?.into_raw_fd();
    Ok(format!("/proc/{}/fd/{descriptor}/{name}", process::id()))
}
