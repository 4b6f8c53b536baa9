//! A loaded file, and what has been read of it so far.

use std::cell::OnceCell;
use std::fs;
use std::path::Path;

use scope_trace::{Module, binaries};

use super::loader::describe_file;
use super::sources::Sources;
use super::symbols::Symbols;
use crate::error::warn;

pub(super) struct Binary {
    /// As the loader has it.
    pub(super) listed: Module,
    pub(super) module: Module,
    symbols: OnceCell<Symbols>,
    sources: OnceCell<Sources>,
}

impl Binary {
    pub(super) fn new(listed: Module) -> Self {
        let mut module = listed.clone();
        let maps = fs::read("/proc/thread-self/maps").unwrap_or_default();
        describe_file(&mut module, &maps);
        Self {
            listed,
            module,
            symbols: OnceCell::new(),
            sources: OnceCell::new(),
        }
    }

    pub(super) fn sources(&self) -> &Sources {
        self.sources.get_or_init(|| {
            self.file().and_then(Sources::read).unwrap_or_else(|| {
                warn(format_args!(
                    "no pattern for files matches in {}: its debug information is missing, \
                     compressed or kept apart",
                    self.module.path.display()
                ));
                Sources::default()
            })
        })
    }

    pub(super) fn symbols(&self) -> &Symbols {
        self.symbols
            .get_or_init(|| self.file().and_then(Symbols::read).unwrap_or_default())
    }

    pub(super) fn has_symbols_at_hand(&self) -> bool {
        self.symbols.get().is_some()
    }

    /// Where the very build that is loaded can be read.
    fn file(&self) -> Option<&Path> {
        let file = fs::metadata(&self.module.path);
        match file.is_ok_and(|it| binaries::is_unchanged(&self.module, &it)) {
            true => Some(&self.module.path),
            // The loader has no name for the program itself.
            false => {
                (self.listed.path.as_os_str().is_empty()).then_some(Path::new("/proc/self/exe"))
            }
        }
    }

    /// Such as `libsolver.so+0x11a0`, which is the same on every rank.
    pub(super) fn nameless(&self, offset: u64) -> String {
        let library = self.module.path.file_name().unwrap_or_default();
        format!("{}+{offset:#x}", library.display())
    }
}
