//! What a user has: a git URL, an installation, a project of their own.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use scope_tests::{Run, Scratch, call_paths, command, inspect, root, target_dir};

/// The workspace's own settings, with which a project reuses its compiled dependencies.
pub const SAME_PROFILE: &str = "
[profile.dev]
debug = 'line-tables-only'
[profile.dev.package.'*']
debug = false
";

/// Held from a build in the shared target directory until its product has been used.
pub fn target_lock() -> MutexGuard<'static, ()> {
    static LOCK: Mutex<()> = Mutex::new(());
    LOCK.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Makes the Cargo that `command` starts reuse what the workspace has compiled.
pub fn sharing_builds(command: &mut Command) -> &mut Command {
    command.env("CARGO_TARGET_DIR", target_dir());
    command.env("PROFILE", "dev")
}

/// An empty directory whose path is the same in every run, so that Cargo's caches stay valid.
pub fn stable_directory(name: &str) -> PathBuf {
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    if directory.exists() {
        fs::remove_dir_all(&directory).unwrap();
    }
    fs::create_dir_all(&directory).unwrap();
    directory
}

pub fn copy(from: impl AsRef<Path>, to: &Path) {
    command("cp")
        .arg("-R")
        .arg(from.as_ref())
        .arg(to)
        .succeeds();
}

/// A scratch directory with copies of these folders of `examples/`.
pub fn examples(folders: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    for folder in folders {
        copy(root().join("examples").join(folder), scratch.path());
    }
    scratch
}

/// The URL of a repository with the checkout as it stands, uncommitted changes included.
pub fn repository() -> &'static str {
    static URL: LazyLock<String> = LazyLock::new(|| {
        let directory = stable_directory("scope-under-test");
        let git = |arguments: &[&str]| {
            let mut git = command("git");
            git.env("GIT_DIR", &directory).env("GIT_WORK_TREE", root());
            git.env("GIT_INDEX_FILE", directory.join("index"));
            git.env("GIT_CONFIG_GLOBAL", "/dev/null");
            // The same files make the same commit, which Cargo has then compiled before.
            for role in ["AUTHOR", "COMMITTER"] {
                git.env(format!("GIT_{role}_NAME"), "scope");
                git.env(format!("GIT_{role}_EMAIL"), "");
                git.env(format!("GIT_{role}_DATE"), "2000-01-01T00:00:00Z");
            }
            git.current_dir(root()).args(arguments).succeeds();
        };
        git(&["init", "--initial-branch=main"]);
        git(&["add", "--all"]);
        git(&["commit", "--message=Snapshot"]);
        git(&["config", "--unset", "core.worktree"]);
        git(&["config", "core.bare", "true"]);
        format!("file://{}", directory.display())
    });
    &URL
}

/// What `scripts/install --mpi` made, moved elsewhere afterwards.
pub fn prefix() -> &'static Path {
    static PREFIX: LazyLock<PathBuf> = LazyLock::new(|| {
        let _lock = target_lock();
        let directory = stable_directory("installation");
        let mut install = command(root().join("scripts/install"));
        with_open_mpi(sharing_builds(&mut install)).current_dir(&directory);
        install
            .args(["--mpi", "--no-command", "first place"])
            .succeeds();
        fs::rename(directory.join("first place"), directory.join("prefix")).unwrap();
        directory.join("prefix")
    });
    &PREFIX
}

pub fn with_open_mpi(command: &mut Command) -> &mut Command {
    command
        .env("MPICC", "mpicc.openmpi")
        .env("MPIFC", "mpif90.openmpi")
}

/// A Cargo project in a scratch directory.
pub struct Project {
    pub files: Scratch,
    pub name: &'static str,
}

impl Project {
    /// `tables` is the manifest after its `[package]`.
    pub fn new(name: &'static str, tables: &str) -> Self {
        let files = Scratch::new();
        let package = format!("[package]\nname = '{name}'\nedition = '2024'\n");
        files.write(
            "Cargo.toml",
            format!("{package}{tables}{SAME_PROFILE}[workspace]\n"),
        );
        copy(root().join("Cargo.lock"), files.path());
        Self { files, name }
    }

    pub fn cargo(&self, arguments: &[&str]) -> Command {
        let mut cargo = scope_tests::cargo();
        sharing_builds(&mut cargo)
            .current_dir(self.files.path())
            .args(arguments);
        cargo
    }

    /// The built program, without the library path that Cargo gives to tests.
    pub fn program(&self, profile: &str) -> Command {
        let mut program = self
            .files
            .command(target_dir().join(profile).join(self.name));
        program.env_remove("LD_LIBRARY_PATH");
        program
    }
}

pub fn assert_tree(profile: impl AsRef<Path>, expected: &[(&str, u64)]) {
    let expected = expected
        .iter()
        .map(|&(path, calls)| (path.to_owned(), calls));
    assert_eq!(
        call_paths(&inspect(profile)),
        expected.collect::<BTreeMap<_, _>>()
    );
}

/// Runs a build of `examples/programs/series.*`.
pub fn assert_series_is_profiled(program: &Path) {
    let run = Scratch::new();
    let printed = run
        .command(program)
        .env_remove("LD_LIBRARY_PATH")
        .succeeds();
    assert_eq!((&*printed.stdout, &*printed.stderr), ("3.1416\n", ""));
    assert_tree(run.path(), &[("run", 1), ("run > sum", 10)]);
}

/// Runs an instrumented build of `examples/programs/series_plain.f90`.
pub fn assert_plain_series_is_profiled(program: &Path) {
    let run = Scratch::new();
    let mut command = run.command(program);
    let printed = command
        .env_remove("LD_LIBRARY_PATH")
        .env("SCOPE_START", "1")
        .succeeds();
    assert_eq!((&*printed.stdout, &*printed.stderr), ("3.1416\n", ""));
    assert_tree(run.path(), &[("series", 1), ("series > partial_sum", 10)]);
}

/// Runs a build of `examples/programs/series_mpi.F90`.
pub fn assert_mpi_series_is_profiled(program: &Path) {
    let run = Scratch::new();
    let mut mpirun = run.command("mpirun.openmpi");
    mpirun
        .args(["--allow-run-as-root", "--oversubscribe", "-n", "2"])
        .arg(program);
    assert_eq!(
        mpirun.env_remove("LD_LIBRARY_PATH").succeeds().stdout,
        "3.1416\n"
    );
    assert_eq!(call_paths(&inspect(run.path()))["sum > MPI_Allreduce"], 2);
}

/// Whether the loader has to find a library of this name for `program`.
pub fn needs_library(program: &Path, name: &str) -> bool {
    let dynamic = command("readelf")
        .arg("--dynamic")
        .arg(program)
        .succeeds()
        .stdout;
    dynamic.contains(&format!("[{name}]"))
}
