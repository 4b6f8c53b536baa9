//! Links what the compiler's own link line would: its runtime, OpenMP's, and a wrapper's MPI.

use std::env;
use std::path::{Path, PathBuf};

use crate::compiler::Compiler;
use crate::error::Cause;

/// What rustc links by itself, in the variant that suits its target.
const LINKED_BY_RUSTC: [&str; 10] = [
    "c", "gcc", "gcc_s", "gcc_s.1", "gcc_eh", "pthread", "System", "mingw32", "mingwex", "msvcrt",
];

pub(crate) fn link(compiler: &Compiler, object: &Path) -> Result<(), Cause> {
    // `-###` prints the commands that a driver would run, and runs none.
    let printed = compiler.run(&["-###".as_ref(), object])?.stderr;
    let (directories, libraries) = link_line(&String::from_utf8_lossy(&printed));
    for library in libraries {
        if let Some(file) = locate(&library, &directories) {
            make_findable(&file);
        }
        println!("cargo::rustc-link-lib={library}");
    }
    Ok(())
}

/// The `-L` directories and `-l` libraries in a driver's output, in order.
fn link_line(printed: &str) -> (Vec<PathBuf>, Vec<String>) {
    let (mut directories, mut libraries) = (Vec::new(), Vec::<String>::new());
    let commands = printed.lines().filter(|line| line.starts_with(' '));
    for word in commands.filter_map(shlex::split).flatten() {
        if let Some(directory) = word.strip_prefix("-L") {
            directories.push(PathBuf::from(directory));
        } else if let Some(library) = word.strip_prefix("-l")
            && !LINKED_BY_RUSTC.contains(&library)
            // Apple's `-lto_library PATH` is an option.
            && library != "to_library"
        {
            // A static library has to follow the last of its users.
            libraries.retain(|earlier| earlier != library);
            libraries.push(library.to_owned());
        }
    }
    (directories, libraries)
}

fn locate(library: &str, directories: &[PathBuf]) -> Option<PathBuf> {
    let names = ["so", "dylib", "dll.a", "a"].map(|suffix| format!("lib{library}.{suffix}"));
    let in_directory = |directory: &PathBuf| names.clone().map(|name| directory.join(name));
    directories
        .iter()
        .flat_map(in_directory)
        .find(|file| file.is_file())
}

/// Tells the linker where `file` is and, if it is a shared library, the loader too.
fn make_findable(file: &Path) {
    let unusual = |directory: &PathBuf| !is_searched_by_default(directory);
    let directory = file.parent().and_then(|parent| parent.canonicalize().ok());
    if let Some(directory) = directory.filter(unusual) {
        println!("cargo::rustc-link-search=native={}", directory.display());
    }
    let is_shared = file.extension().is_some_and(|suffix| suffix != "a");
    let real = file.canonicalize().ok();
    if let Some(directory) = real
        .and_then(|f| f.parent().map(Path::to_owned))
        .filter(unusual)
        && is_shared
        && env::var_os("CARGO_CFG_UNIX").is_some()
    {
        println!("cargo::rustc-link-arg=-Wl,-rpath,{}", directory.display());
    }
}

/// Naming one of these would put the system's libraries before those that other crates chose.
fn is_searched_by_default(directory: &Path) -> bool {
    let name = directory.file_name().unwrap_or_default().to_string_lossy();
    let multiarch_parent = directory.parent().filter(|_| name.contains("-linux-"));
    let directory = multiarch_parent.unwrap_or(directory);
    ["/lib", "/lib64", "/usr/lib", "/usr/lib64"]
        .map(Path::new)
        .contains(&directory)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_link_line_yields_the_runtime_and_not_what_rustc_links() {
        let printed = "Configured with: -lnot\n \"/usr/bin/ld\" \"-L/opt/my llvm/lib\" a.o -lm \
                       \"-lFortranRuntime\" -lgcc -lm -lto_library x -lc\n";
        let (directories, libraries) = link_line(printed);
        assert_eq!(directories, [Path::new("/opt/my llvm/lib")]);
        assert_eq!(libraries, ["FortranRuntime", "m"]);
    }

    #[test]
    fn only_the_systems_own_directories_are_searched_by_default() {
        let searched = |directory: &str| is_searched_by_default(directory.as_ref());
        assert!(searched("/usr/lib/x86_64-linux-gnu") && searched("/usr/lib64"));
        assert!(!searched("/usr/lib/gcc/x86_64-linux-gnu/12") && !searched("/opt/gcc/lib64"));
    }
}
