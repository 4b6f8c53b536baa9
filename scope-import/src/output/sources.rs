//! Finds the file that a trace names. Traces come from anywhere, so whatever the name, the answer
//! is a source file under the root or nothing.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::sync::OnceLock;
use std::{env, fs, io};

use rustc_hash::FxHashMap;

const SOURCE_ENDINGS: [&str; 24] = [
    "rs", "f", "for", "ftn", "fpp", "f77", "f90", "f95", "f03", "f08", "f18", "fypp", "cuf", "inc",
    "c", "h", "cc", "cpp", "cxx", "hh", "hpp", "hxx", "cu", "py",
];
const LARGEST_FILE: u64 = 16 << 20;
/// The search by name gives up after this many directory entries, the shallowest first.
const MOST_ENTRIES: usize = 200_000;

/// Why a file is not shown. It prints as the rest of a sentence that starts with the file's name.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unavailable {
    #[error("was not found under the source root")]
    Missing,
    #[error("is outside the source root, so it is not shown")]
    Outside,
    #[error("is not a Rust, Fortran, C, C++ or Python source file, so it is not shown")]
    NotSource,
    #[error("could be any of {0} files under the source root")]
    Ambiguous(usize),
}

/// A source file under the root.
pub struct Found {
    pub path: PathBuf,
    /// Whether it is in another directory than the recorded one, and so may only share the name.
    pub is_doubtful: bool,
}

/// The directory that sources are taken from.
pub struct Root {
    path: PathBuf,
    /// Whether the user named it, and so may mean a copy of sources that also exist elsewhere.
    is_chosen: bool,
    by_name: OnceLock<FxHashMap<OsString, Vec<PathBuf>>>,
}

impl Root {
    /// `chosen`, else the git checkout around the working directory, else that directory.
    pub fn new(chosen: Option<&Path>) -> io::Result<Self> {
        let mut path = fs::canonicalize(chosen.unwrap_or(Path::new(".")))?;
        if !path.is_dir() {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        if chosen.is_none() {
            // A home directory under git is no project.
            let home = env::home_dir().unwrap_or_default();
            let mut around = path
                .ancestors()
                .take_while(|above| !home.starts_with(above));
            if let Some(checkout) = around.find(|above| above.join(".git").exists()) {
                path = checkout.to_owned();
            }
        }
        Ok(Self {
            path,
            is_chosen: chosen.is_some(),
            by_name: OnceLock::new(),
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The file that a compiler knew as `name`.
    pub fn find(&self, name: &str) -> Result<Found, Unavailable> {
        let name = Path::new(name);
        if !is_source(name) {
            return Err(Unavailable::NotSource);
        }
        // With links and `..` resolved, so that neither leads out of the root.
        match fs::canonicalize(self.path.join(name)) {
            Ok(path) if !path.starts_with(&self.path) && self.is_chosen => {
                self.find_by_ending(name).or(Err(Unavailable::Outside))
            }
            Ok(path) if !path.starts_with(&self.path) => Err(Unavailable::Outside),
            Ok(path) if path.is_file() && is_source(&path) => Ok(Found {
                path,
                is_doubtful: false,
            }),
            Ok(_) => Err(Unavailable::NotSource),
            Err(_) => self.find_by_ending(name),
        }
    }

    /// Compilers record paths relative to a build directory, or on another machine.
    fn find_by_ending(&self, name: &Path) -> Result<Found, Unavailable> {
        if is_dependency(name) {
            return Err(Unavailable::Outside);
        }
        let by_name = self.by_name.get_or_init(|| index(&self.path));
        let candidates = name.file_name().and_then(|name| by_name.get(name));
        let candidates = candidates.ok_or(Unavailable::Missing)?;
        let fit = |path: &PathBuf| Fit::of(name, self.relative(path));
        let most = candidates.iter().map(fit).max();
        let best = Vec::from_iter(candidates.iter().filter(|path| Some(fit(path)) == most));
        match best[..] {
            [only] => Ok(Found {
                path: only.clone(),
                is_doubtful: !fit(only).is_whole,
            }),
            _ => Err(Unavailable::Ambiguous(best.len())),
        }
    }

    /// A path that was found, from the root on.
    pub fn relative<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(&self.path).unwrap_or(path)
    }
}

/// The text of a file that was found, or why not, as the rest of a sentence about it.
pub fn read(path: &Path) -> Result<String, String> {
    let unreadable = |error| format!("could not be read: {error}");
    if fs::metadata(path).map_err(unreadable)?.len() > LARGEST_FILE {
        return Err(format!(
            "is larger than {} MiB, so it is not shown",
            LARGEST_FILE >> 20
        ));
    }
    let bytes = fs::read(path).map_err(unreadable)?;
    let text = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes);
    Ok(String::from_utf8_lossy(text).into_owned())
}

/// How well the ends of two paths agree. The better is the greater.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    shared: usize,
    /// Whether one path runs out before they differ.
    is_whole: bool,
}

impl Fit {
    fn of(one: &Path, other: &Path) -> Self {
        fn names(path: &Path) -> impl Iterator<Item = Component<'_>> {
            let is_name = |part: &Component| matches!(part, Component::Normal(_));
            path.components().rev().take_while(is_name)
        }
        let pairs = || names(one).zip(names(other));
        let shared = pairs().take_while(|(a, b)| a == b).count();
        Self {
            shared,
            is_whole: shared == pairs().count(),
        }
    }
}

/// A dependency's `src/lib.rs` is not the project's, wherever Cargo has its home.
fn is_dependency(name: &Path) -> bool {
    let is_cache = |above: &Path| {
        [".cargo", "registry/src", "git/checkouts"]
            .iter()
            .any(|cache| above.ends_with(cache))
    };
    name.starts_with("/rustc") || name.ancestors().any(is_cache)
}

fn is_source(path: &Path) -> bool {
    let ending = path.extension().unwrap_or_default();
    SOURCE_ENDINGS
        .iter()
        .any(|known| ending.eq_ignore_ascii_case(known))
}

/// The source files under `root` by name, without following links or entering build caches.
fn index(root: &Path) -> FxHashMap<OsString, Vec<PathBuf>> {
    let mut by_name = FxHashMap::<_, Vec<_>>::default();
    let mut directories = VecDeque::from([root.to_owned()]);
    let mut room = MOST_ENTRIES;
    while let Some(directory) = directories.pop_front().filter(|_| room > 0) {
        for entry in fs::read_dir(directory)
            .into_iter()
            .flatten()
            .flatten()
            .take(room)
        {
            room -= 1;
            let (name, path) = (entry.file_name(), entry.path());
            match entry.file_type() {
                Ok(kind) if kind.is_file() && is_source(&path) => {
                    by_name.entry(name).or_default().push(path);
                }
                Ok(kind) if kind.is_dir() => {
                    let is_hidden = name.as_encoded_bytes().starts_with(b".");
                    let is_cache = name == "target" || name == "node_modules";
                    if !is_hidden && !is_cache && !path.join("pyvenv.cfg").exists() {
                        directories.push_back(path);
                    }
                }
                _ => {}
            }
        }
    }
    by_name
}
