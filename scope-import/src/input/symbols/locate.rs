//! Finds the very build that a process ran, and the files that have its debug information.

use std::fs::File;
use std::path::{Path, PathBuf};

use scope_trace::spx::Checksum;
use scope_trace::{Module, binaries};

use super::elf::Elf;

/// Where distributions install debug files.
const SYSTEM_DEBUG_FILES: &str = "/usr/lib/debug";

/// The files of one build. It has a binary, or a debug file, or both.
pub(super) struct Files {
    pub binary: Option<Elf>,
    /// None if the binary has its debug information itself, or if there is none.
    pub debug: Option<Elf>,
    pub supplement: Option<Elf>,
    pub package: Option<Elf>,
}

impl Files {
    /// The one that has the DWARF.
    pub(super) fn with_dwarf(&self) -> Option<&Elf> {
        self.debug
            .as_ref()
            .or(self.binary.as_ref().filter(|it| it.has_dwarf()))
    }
}

/// `stores` are the directories in which the recorder may have kept a copy. An error says why
/// the module's own path does not do.
pub(super) fn files(
    module: &Module,
    stores: &[PathBuf],
    warnings: &mut Vec<String>,
) -> Result<Files, String> {
    let path = module.path.as_path();
    let in_stores = stores.iter().flat_map(|store| {
        [
            store.join(binaries::name(module)),
            store.join(path.file_name().unwrap_or_default()),
        ]
    });
    let binary = same_build(path, module).or_else(|reason| {
        let mut copies = in_stores.filter_map(|copy| same_build(&copy, module).ok());
        let is_kept = || {
            stores
                .iter()
                .any(|it| it.join(binaries::name(module)).exists())
        };
        copies.next().ok_or_else(|| match is_kept() {
            true => format!(
                "{reason}, and its copy in {} is damaged",
                binaries::DIRECTORY
            ),
            false => reason,
        })
    });
    let mut search = Search { stores, warnings };
    let debug = match &binary {
        Ok(binary) if binary.has_dwarf() => None,
        _ => search
            .by_build_id(&module.build_id)
            .or_else(|| search.by_link(binary.as_ref().ok()?, path)),
    };
    let binary = match binary {
        Err(reason) if debug.is_none() => return Err(reason),
        binary => binary.ok(),
    };
    let mut files = Files {
        binary,
        debug,
        supplement: None,
        package: None,
    };
    files.supplement = files
        .with_dwarf()
        .and_then(|it| search.supplement(it, path));
    files.package = Elf::open(&scope_trace::output::with_suffix(path, ".dwp")).ok();
    Ok(files)
}

fn same_build(path: &Path, module: &Module) -> Result<Elf, String> {
    if !path.exists() {
        return Err("it is not there".to_owned());
    }
    let elf = Elf::open(path).map_err(|fault| format!("it cannot be read ({fault})"))?;
    let is_same = elf.build_id == module.build_id
        && (!elf.build_id.is_empty() || binaries::is_unchanged(module, &elf.metadata));
    is_same
        .then_some(elf)
        .ok_or_else(|| "it has changed since the run".to_owned())
}

struct Search<'a> {
    stores: &'a [PathBuf],
    warnings: &'a mut Vec<String>,
}

impl Search<'_> {
    fn by_build_id(&mut self, id: &[u8]) -> Option<Elf> {
        let (first, rest) = id.split_first()?;
        let name = format!(".build-id/{first:02x}/{}.debug", binaries::hex(rest));
        let roots = self
            .stores
            .iter()
            .map(PathBuf::as_path)
            .chain([Path::new(SYSTEM_DEBUG_FILES)]);
        let paths = roots.map(|root| root.join(&name)).collect();
        self.first_of(paths, |elf| elf.build_id == id)
    }

    /// Looks where GDB does. `original` is where the binary was when it ran.
    fn by_link(&mut self, binary: &Elf, original: &Path) -> Option<Elf> {
        let (name, crc) = binary.debug_link()?;
        let directory = original.parent()?;
        let mirror =
            Path::new(SYSTEM_DEBUG_FILES).join(directory.strip_prefix("/").unwrap_or(directory));
        let places = [directory.to_owned(), directory.join(".debug"), mirror];
        let paths = places.iter().chain(self.stores).map(|it| it.join(&name));
        self.first_of(paths.filter(|it| it != original).collect(), |elf| {
            if !binary.build_id.is_empty() {
                return elf.build_id == binary.build_id;
            }
            File::open(&elf.path)
                .and_then(Checksum::of)
                .is_ok_and(|it| it.crc == crc)
        })
    }

    fn supplement(&mut self, debug: &Elf, original: &Path) -> Option<Elf> {
        let (name, id) = debug.supplement_link()?;
        let real = debug.path.canonicalize().ok()?;
        let paths = [&real, original].map(|it| it.with_file_name(&name)).into();
        let found = self
            .by_build_id(&id)
            .or_else(|| self.first_of(paths, |elf| elf.build_id == id));
        if found.is_none() {
            let (debug, name) = (debug.path.display(), name.display());
            self.warnings.push(format!(
                "{debug} needs {name}, which was not found; some lines are missing"
            ));
        }
        found
    }

    /// Says what is wrong with a file that is there, unless a later one does.
    fn first_of(&mut self, paths: Vec<PathBuf>, fits: impl Fn(&Elf) -> bool) -> Option<Elf> {
        let mut warning = None;
        for path in paths.iter().filter(|path| path.exists()) {
            let reason = match Elf::open(path) {
                Ok(elf) if fits(&elf) => return Some(elf),
                Ok(_) => "it is from another build".to_owned(),
                Err(fault) => format!("it cannot be read ({fault})"),
            };
            warning.get_or_insert(format!(
                "the debug file {} is not used: {reason}",
                path.display()
            ));
        }
        self.warnings.extend(warning);
        None
    }
}
