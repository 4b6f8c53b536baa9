//! Finds out beforehand whether a program can be run with a recorder in it.

use std::env;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::elf::Linkage;

// The first two are a shell's statuses.
const NOT_FOUND: u8 = 127;
pub(super) const CANNOT_RUN: u8 = 126;
const REFUSED: u8 = 2;

const EXECUTABLE: u32 = 0o111;
const SET_USER_OR_GROUP: u32 = 0o6000;

pub(super) struct Program {
    name: PathBuf,
    file: Option<PathBuf>,
    linkage: Option<Linkage>,
}

impl Program {
    pub(super) fn examine(name: &OsStr) -> Self {
        let file = locate(name.as_ref());
        Self {
            name: name.into(),
            linkage: file.as_deref().and_then(Linkage::of),
            file,
        }
    }

    /// Why it cannot be profiled and what to do about that, with the status to exit with.
    pub(super) fn obstacle(&self) -> Option<(String, u8)> {
        let Some(file) = &self.file else {
            let why = match self.name.is_file() {
                true => format!("is not in PATH; type ./{}", self.name.display()),
                false => "no such program".into(),
            };
            return Some((why, NOT_FOUND));
        };
        let why = match &self.linkage {
            Some(_) if mode(file) & SET_USER_OR_GROUP != 0 => {
                "is setuid or setgid, so it loads no recorder; run a plain copy of it, made with cp"
            }
            Some(linkage) if !linkage.is_dynamic && !linkage.has_recorder && !is_loader(file) => {
                "is linked statically, so it loads no recorder; link it without -static, or link \
                 scope into it"
            }
            None if is_32_bit(file) => "is a 32-bit program; build it for 64 bits",
            _ => return None,
        };
        Some((why.into(), REFUSED))
    }

    pub(super) fn has_address_sanitizer(&self) -> bool {
        let mut needs = self.linkage.iter().flat_map(|linkage| &linkage.needs);
        needs.any(|name| name.starts_with("libasan.") || name.starts_with("libclang_rt.asan"))
    }
}

/// The file that `exec` will choose.
fn locate(name: &Path) -> Option<PathBuf> {
    if name.as_os_str().as_encoded_bytes().contains(&b'/') {
        return name.exists().then(|| name.to_owned());
    }
    let path = env::var_os("PATH").unwrap_or("/bin:/usr/bin".into());
    let mut files = env::split_paths(&path).map(|directory| directory.join(name));
    files.find(|file| file.is_file() && mode(file) & EXECUTABLE != 0)
}

fn mode(file: &Path) -> u32 {
    fs::metadata(file).map_or(0, |it| it.permissions().mode())
}

/// The loader can be run with a program as its argument. It names no loader itself.
fn is_loader(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with("ld-") || name.starts_with("ld.so")
}

fn is_32_bit(file: &Path) -> bool {
    let mut start = [0; 5];
    let read = File::open(file).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && start == *b"\x7fELF\x01"
}
