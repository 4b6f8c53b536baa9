//! Keeps apart the traces of processes that run one after another with the same settings.

use std::path::{Path, PathBuf};
use std::{env, process};

use scope_trace::output::{directory_of, name_of, stem};
use scope_trace::supervisor::{Supervisor, TRACE_NAME};

use super::owner::Owner;

/// The prefix that this process uses in place of `prefix`, if it is one of many.
pub(super) fn own_prefix(prefix: &Path, owner: Owner) -> Option<PathBuf> {
    if let Some(supervisor) = Supervisor::of_this_process() {
        return Some(directory_under(&supervisor).join(TRACE_NAME));
    }
    let name = (owner == Owner::Process).then(test_name)??;
    Some(
        directory_of(&stem(prefix, 0))
            .join(name)
            .join(name_of(prefix)),
    )
}

fn directory_under(supervisor: &Supervisor) -> PathBuf {
    if supervisor.is_parent() {
        return supervisor.directory.clone();
    }
    let program = env::args_os().next().unwrap_or_default();
    supervisor.subdirectory(&process::id().to_string(), program.as_ref())
}

/// If Cargo runs this program as a test or a benchmark, a name that no other of them has.
fn test_name() -> Option<String> {
    env::var_os("CARGO_MANIFEST_DIR")?;
    let program = env::current_exe().ok()?;
    let name = program.file_stem()?.to_string_lossy();
    let is_test = is_cargos_test(&program);
    // All of rustdoc's programs have this name, and nextest runs a binary once for each test.
    if name == "rust_out" || is_test && env::var_os("NEXTEST").is_some() {
        return Some(format!("{name}-{}", process::id()));
    }
    is_test.then(|| name.into_owned())
}

/// Cargo leaves tests and benchmarks where it built them: in `deps/NAME-HASH`, or in its newer
/// layout in `HASH/out/NAME-HASH`. Other programs run from a copy without the hash.
fn is_cargos_test(program: &Path) -> bool {
    let directory = directory_of(program);
    let name = program.file_stem().unwrap_or_default().to_string_lossy();
    let is_its_own = |(_, hash)| directory.ends_with(Path::new(hash).join("out"));
    directory.ends_with("deps") || name.rsplit_once('-').is_some_and(is_its_own)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_is_known_in_both_of_cargos_layouts() {
        for (program, is_test) in [
            ("debug/deps/solver-06b114ef", true),
            ("debug/build/solver/06b114ef/out/solver-06b114ef", true),
            ("debug/build/solver/06b114ef/out/build-script-build", false),
            ("debug/solver", false),
            ("debug/examples/heat-2d", false),
        ] {
            assert_eq!(is_cargos_test(program.as_ref()), is_test, "{program}");
        }
    }
}
