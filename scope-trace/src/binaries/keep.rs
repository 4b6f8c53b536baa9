//! Chooses the binaries that a rebuild could replace, and copies them.

use std::cmp::Reverse;
use std::fs::{self, File, Metadata};
use std::io;
use std::path::Path;
use std::time::Duration;

use super::identity::{DIRECTORY, is_unchanged, name};
use super::sweep::sweep;
use crate::model::Module;
use crate::os::{self, check_size_limit};
use crate::output::{directory_of, with_suffix};
use crate::supervisor::Supervisor;

/// The most that is copied of one process's binaries. The rest get hard links.
const MAX_COPIED_BYTES: u64 = 512 << 20;

/// What is in these directories was put there by a package manager, and not by a build.
const SYSTEM: [&str; 9] = [
    "/bin",
    "/gnu",
    "/lib",
    "/lib64",
    "/nix",
    "/usr/bin",
    "/usr/lib",
    "/usr/lib64",
    "/usr/libexec",
];
const PACKAGES: [&str; 3] = [".rustup", "dist-packages", "site-packages"];

/// A copy that has not grown for this long was left by a process that was killed.
const ABANDONED: Duration = Duration::from_secs(60);

/// Keeps those of `modules` that may be rebuilt, beside the trace that has this `prefix`.
///
/// Any number of processes may call it, any number of times: each build is copied once. It does
/// what it can, and the reader of the trace says which binary it lacks.
pub fn keep(prefix: &Path, modules: &[Module]) {
    // The prefix may end in a slash.
    let stem = with_suffix(prefix, "_");
    let directory = directory_of(&stem);
    // Under `scope run`, each process of a script has a folder of its own in one directory.
    let around = Supervisor::of_this_process().map(|it| it.directory);
    if let Some(around) = around.filter(|it| directory.parent() == Some(it)) {
        share(&around, directory, modules);
    }
    keep_within(MAX_COPIED_BYTES, directory, modules);
}

/// Gives `directory` links to the copies in `around`, so that its neighbours need no more.
fn share(around: &Path, directory: &Path, modules: &[Module]) {
    keep_within(MAX_COPIED_BYTES, around, modules);
    for name in modules.iter().map(name) {
        let [copy, link] = [around, directory].map(|it| it.join(DIRECTORY).join(&name));
        if copy.exists() && fs::create_dir_all(directory_of(&link)).is_ok() {
            let _ = fs::hard_link(copy, link);
        }
    }
}

fn keep_within(mut room: u64, directory: &Path, modules: &[Module]) {
    let store = directory.join(DIRECTORY);
    let mut chosen: Vec<_> = modules
        .iter()
        .filter(|it| may_be_rebuilt(&it.path))
        .collect();
    // What was built last is the likeliest to be built again.
    chosen.sort_by_key(|module| Reverse(module.modified_ns));
    let mut has_added = false;
    for module in chosen {
        let may_copy = module.file_size <= room;
        room -= if may_copy { module.file_size } else { 0 };
        let kept = store.join(name(module));
        has_added |= !kept.exists() && add(module, &kept, may_copy).is_ok();
    }
    if has_added {
        let _ = sweep(&store, modules);
    }
}

fn may_be_rebuilt(path: &Path) -> bool {
    let is_package = |directory: &Path| {
        SYSTEM.iter().any(|it| directory == Path::new(it))
            || PACKAGES.iter().any(|it| directory.ends_with(it))
    };
    let is_conda = || {
        path.ancestors()
            .skip(2)
            .take(2)
            .any(|it| it.join("conda-meta").is_dir())
    };
    path.is_absolute() && !path.ancestors().any(is_package) && os::is_ours(path) && !is_conda()
}

fn add(module: &Module, kept: &Path, may_copy: bool) -> io::Result<()> {
    let mut original = os::open(File::options().read(true), &module.path)?;
    let metadata = original.metadata()?;
    if !is_unchanged(module, &metadata) {
        return Err(io::ErrorKind::NotFound.into());
    }
    fs::create_dir_all(directory_of(kept))?;
    // A hard link is free and survives most linkers, but `cp` and mold write into the old file.
    let link = || fs::hard_link(module.path.canonicalize()?, kept);
    if metadata.permissions().readonly() && link().is_ok() {
        return Ok(());
    }
    if !may_copy || check_size_limit(metadata.len()).is_err() {
        return link();
    }

    // Whoever creates the draft does the copying, and the other ranks go on.
    let path = with_suffix(kept, ".part");
    let age = path
        .metadata()
        .ok()
        .and_then(|it| it.modified().ok()?.elapsed().ok());
    if age > Some(ABANDONED) {
        fs::remove_file(&path)?;
    }
    let mut draft = os::open(File::options().write(true).create_new(true), &path)?;
    let copied = copy(&mut original, &metadata, &mut draft).and_then(|()| {
        match is_unchanged(module, &original.metadata()?) {
            true => fs::rename(&path, kept),
            false => Err(io::ErrorKind::NotFound.into()),
        }
    });
    copied.inspect_err(|_| _ = fs::remove_file(&path))
}

fn copy(original: &mut File, metadata: &Metadata, copy: &mut File) -> io::Result<()> {
    // No more people may read it than before, and nobody needs to run it.
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let mode = metadata.permissions().mode() & 0o644;
        copy.set_permissions(fs::Permissions::from_mode(mode))?;
    }
    io::copy(original, copy)?;
    copy.set_modified(metadata.modified()?)
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::path::PathBuf;
    use std::time::UNIX_EPOCH;

    use super::*;
    use crate::spx::{Checksum, Extras, Writer};

    /// Writes build `number` over the last, as `cp` does.
    fn build(path: &Path, number: u8) -> Module {
        fs::create_dir_all(directory_of(path)).unwrap();
        fs::write(path, [number; 100]).unwrap();
        let time = UNIX_EPOCH + Duration::from_secs(number.into());
        File::open(path).unwrap().set_modified(time).unwrap();
        Module {
            path: path.to_owned(),
            build_id: vec![number],
            file_size: 100,
            modified_ns: i64::from(number) * 1_000_000_000,
            ..Module::default()
        }
    }

    fn kept(directory: &Path) -> Vec<String> {
        let entries = fs::read_dir(directory.join(DIRECTORY))
            .into_iter()
            .flatten();
        let mut names: Vec<_> = entries
            .map(|it| it.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    fn scratch() -> (tempfile::TempDir, PathBuf, PathBuf) {
        let directory = tempfile::tempdir().unwrap();
        let (prefix, app) = (directory.path().join("run"), directory.path().join("app"));
        (directory, prefix, app)
    }

    #[test]
    fn a_copy_outlives_writing_into_the_original_and_cannot_be_run() {
        let (directory, prefix, app) = scratch();
        let module = build(&app, 1);
        fs::set_permissions(&app, fs::Permissions::from_mode(0o4750)).unwrap();
        keep(&prefix, std::slice::from_ref(&module));
        build(&app, 2);
        let copy = directory.path().join("scope-binaries/app@01");
        assert_eq!(fs::read(&copy).unwrap(), [1; 100]);
        assert!(is_unchanged(&module, &copy.metadata().unwrap()));
        assert_eq!(copy.metadata().unwrap().mode() & 0o7777, 0o640);
    }

    #[test]
    fn the_newest_binaries_are_copied_and_those_past_the_limit_or_read_only_are_linked() {
        let (directory, ..) = scratch();
        let modules = [("old", 1), ("new", 2), ("fixed", 3)]
            .map(|(name, number)| build(&directory.path().join(name), number));
        fs::set_permissions(&modules[2].path, fs::Permissions::from_mode(0o555)).unwrap();
        keep_within(250, directory.path(), &modules);
        assert_eq!(kept(directory.path()), ["fixed@03", "new@02", "old@01"]);
        assert_eq!(
            modules.map(|it| it.path.metadata().unwrap().nlink()),
            [2, 1, 2]
        );
    }

    #[test]
    fn packages_and_a_binary_that_was_already_replaced_are_not_kept() {
        let (directory, prefix, app) = scratch();
        fs::create_dir_all(directory.path().join("env/conda-meta")).unwrap();
        let modules = ["app", "site-packages/numpy/core.so", "env/lib/libblas.so"]
            .map(|name| build(&directory.path().join(name), 1));
        build(&app, 2);
        keep(&prefix, &modules);
        assert!(!directory.path().join(DIRECTORY).exists());
        assert!(!may_be_rebuilt(Path::new("/usr/bin/env")));
    }

    #[test]
    fn a_copy_that_another_rank_is_making_is_left_to_it_until_it_is_abandoned() {
        let (directory, prefix, app) = scratch();
        let modules = [build(&app, 1)];
        fs::create_dir(directory.path().join(DIRECTORY)).unwrap();
        let draft = File::create(directory.path().join("scope-binaries/app@01.part")).unwrap();
        keep(&prefix, &modules);
        assert_eq!(kept(directory.path()), ["app@01.part"]);
        draft.set_modified(UNIX_EPOCH).unwrap();
        keep(&prefix, &modules);
        assert_eq!(kept(directory.path()), ["app@01"]);
    }

    #[test]
    fn the_processes_of_a_script_share_one_copy() {
        let (directory, _, app) = scratch();
        let modules = [build(&app, 1)];
        for process in ["process-1", "process-2"] {
            share(directory.path(), &directory.path().join(process), &modules);
        }
        let copy = directory.path().join("process-2/scope-binaries/app@01");
        assert_eq!([copy, app].map(|it| it.metadata().unwrap().nlink()), [3, 1]);
    }

    #[test]
    fn old_builds_go_when_their_traces_have_gone() {
        let (directory, prefix, app) = scratch();
        let extras = Extras {
            modules: vec![build(&app, 1)],
            ..Extras::default()
        };
        keep(&prefix, &extras.modules);
        fs::write(directory.path().join("scope-binaries/theirs"), "").unwrap();
        fs::create_dir(directory.path().join("before")).unwrap();
        let trace = directory.path().join("before/run_rank00000.spx");
        let writer = Writer::new(File::create(&trace).unwrap(), Checksum::default());
        writer.unwrap().finish(&extras).unwrap();

        (2..=8).for_each(|number| keep(&prefix, &[build(&app, number)]));
        let expected = ["app@01", "app@05", "app@06", "app@07", "app@08", "theirs"];
        assert_eq!(kept(directory.path()), expected);
        fs::remove_file(trace).unwrap();
        keep(&prefix, &[build(&app, 9)]);
        assert_eq!(
            kept(directory.path()),
            ["app@06", "app@07", "app@08", "app@09", "theirs"]
        );
    }
}
