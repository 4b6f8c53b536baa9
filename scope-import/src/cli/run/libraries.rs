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
const BUILDER: &str = "bin/scope-build-mpi";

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
            let Linkage { needs, wraps, .. } = Linkage::of(&library).unwrap_or_default();
            if let Some(mpi) = needs.into_iter().find(|name| is_mpi_library(name)) {
                let (product, version) = wraps.unwrap_or_default();
                wrappers.push(Wrappers {
                    mpi,
                    product,
                    version,
                    library: preloadable(&library)?,
                });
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
        let build = format!(
            "with that MPI's compilers in MPICC and MPIFC, run {}",
            self.wrappers_builder()
        );
        match self.wrappers.iter().find(|it| mpi.starts_with(&it.mpi)) {
            Some(Wrappers {
                library, product, ..
            }) => {
                let other = match &**product {
                    "" => String::new(),
                    _ => format!("if its MPI is not {product}, then {build}; otherwise, "),
                };
                format!(
                    "{other}if the program has a recorder of its own, link it with scope-mpi; if it \
                     opens MPI late, as Python does, put `env LD_PRELOAD={library}` before it"
                )
            }
            None => format!("no wrappers fit {mpi}; {build}"),
        }
    }

    /// The command that adds wrappers where they will be found.
    fn wrappers_builder(&self) -> String {
        let installed = directory_of(&self.home).join(BUILDER);
        if installed.is_file() {
            return format!("`{}`", installed.display());
        }
        let numbered = (2..).map(|number| format!("{WRAPPERS_DIRECTORY}-{number}"));
        let names = iter::once(WRAPPERS_DIRECTORY.into()).chain(numbered);
        let mut folders = names.map(|name| self.home.join(name));
        let free = folders.find(|it| !it.exists()).unwrap_or_default();
        format!("scope's `scripts/build-mpi {}`", free.display())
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

/// `place`, and the folders in it that `scope-build-mpi` may have filled.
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
