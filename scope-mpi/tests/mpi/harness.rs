//! Builds the wrappers once for each MPI, and runs programs under its launcher.

use std::env;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use scope_tests::{Run, Scratch, cargo, command, copy_program, inspect, root, target_dir};
use scope_trace::side::Side;
use scope_trace::{Message, spx};
use serde_json::Value;

pub struct Mpi {
    name: &'static str,
    origin: Origin,
    wrappers: OnceLock<PathBuf>,
}

enum Origin {
    /// It appends the MPI's name to those of its programs.
    Debian,
    /// In this folder of the target directory, with gfortran 16. `scripts/test --full` fills it.
    CondaForge(&'static str),
}

pub static OPEN_MPI: Mpi = Mpi::new("openmpi", Origin::Debian);
pub static MPICH: Mpi = Mpi::new("mpich", Origin::Debian);
pub static OPEN_MPI_5: Mpi = Mpi::new("openmpi-5", Origin::CondaForge("current-openmpi"));
pub static MPICH_5: Mpi = Mpi::new("mpich-5", Origin::CondaForge("current-mpich"));
/// MPICH 5 has it for C alone.
pub static STANDARD_ABI: Mpi = Mpi::new("abi", Origin::CondaForge("current-mpich"));

pub const HOST: &str = "mpi-rust-host";

/// Builds for two MPIs share Cargo's files.
static BUILDING: Mutex<()> = Mutex::new(());
/// Ranks spin while they wait, so two jobs at once are much slower than one after the other.
/// Two launchers of Open MPI would also make and remove the same temporary directory.
static RUNNING: Mutex<()> = Mutex::new(());

/// Makes a test for each MPI of every function named, which takes a [`Job`].
macro_rules! on_each_mpi {
    ($($test:ident),* $(,)?) => {
        mod open_mpi {$(
            #[test]
            fn $test() {
                super::$test($crate::harness::OPEN_MPI.job());
            }
        )*}
        mod mpich {$(
            #[test]
            #[ignore = "needs MPICH; run by scripts/test --full"]
            fn $test() {
                super::$test($crate::harness::MPICH.job());
            }
        )*}
    };
}
pub(crate) use on_each_mpi;

/// The same for the newest MPIs and compiler.
macro_rules! on_each_current_mpi {
    ($($test:ident),* $(,)?) => {
        $crate::harness::on_each_current_mpi!(@on open_mpi_5 OPEN_MPI_5 $($test)*);
        $crate::harness::on_each_current_mpi!(@on mpich_5 MPICH_5 $($test)*);
    };
    (@on $module:ident $mpi:ident $($test:ident)*) => {
        mod $module {$(
            #[test]
            #[ignore = "needs conda-forge's MPIs; run by scripts/test --full"]
            fn $test() {
                super::$test($crate::harness::$mpi.job());
            }
        )*}
    };
}
pub(crate) use on_each_current_mpi;

impl Mpi {
    const fn new(name: &'static str, origin: Origin) -> Self {
        Self {
            name,
            origin,
            wrappers: OnceLock::new(),
        }
    }

    pub fn tool(&self, tool: &str) -> String {
        let Origin::CondaForge(folder) = self.origin else {
            return format!("{tool}.{}", self.name);
        };
        let bin = target_dir().join(folder).join("bin");
        assert!(
            bin.is_dir(),
            "no {}: run scripts/test --full",
            bin.display()
        );
        match (self.name, tool) {
            ("abi", "mpicc") => bin.join("mpicc_abi").display().to_string(),
            ("abi", "mpif90") => "none".into(),
            _ => bin.join(tool).display().to_string(),
        }
    }

    /// Where its wrappers find their compilers. These come last, so that Cargo keeps its own.
    fn path(&self) -> String {
        let path = env::var("PATH").unwrap();
        match self.origin {
            Origin::Debian => path,
            Origin::CondaForge(folder) => {
                format!("{path}:{}/bin", target_dir().join(folder).display())
            }
        }
    }

    /// With these, a warning fails the build or costs it a routine or a binding.
    pub fn build_settings(&self) -> [(&str, String); 5] {
        let strict = "-Wall -Wextra -Werror";
        [
            ("PATH", self.path()),
            ("MPICC", self.tool("mpicc")),
            ("MPIFC", self.tool("mpif90")),
            ("MPICC_FLAGS", strict.into()),
            // mpif.h declares every constant of MPI.
            ("MPIFC_FLAGS", format!("{strict} -Wno-unused-parameter")),
        ]
    }

    /// The directory that `scripts/build-mpi` filled. For Debian's MPIs, it also has the example's
    /// Rust host.
    pub fn wrappers(&self) -> &Path {
        self.wrappers.get_or_init(|| {
            let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join(self.name);
            build_mpi(&directory).envs(self.build_settings()).succeeds();
            if let Origin::CondaForge(_) = self.origin {
                return directory;
            }
            let _alone = BUILDING.lock().unwrap_or_else(PoisonError::into_inner);
            let mut host = cargo();
            host.args(["build", "--package", HOST])
                .envs(self.build_settings())
                .succeeds();
            copy_program(target_dir().join("debug").join(HOST), directory.join(HOST));
            directory
        })
    }

    pub fn library(&self) -> String {
        self.wrappers()
            .join("libscope_mpi.so")
            .display()
            .to_string()
    }

    pub fn job(&'static self) -> Job {
        Job {
            mpi: self,
            scratch: Scratch::new(),
        }
    }
}

/// `scripts/build-mpi`, for a debug build.
pub fn build_mpi(directory: &Path) -> Command {
    let mut script = command(root().join("scripts/build-mpi"));
    for (name, _) in cargo().get_envs().filter(|(_, value)| value.is_none()) {
        script.env_remove(name);
    }
    script.arg(directory).env("PROFILE", "dev");
    script
}

pub fn program(name: &str) -> PathBuf {
    root().join("scope-mpi/tests/programs").join(name)
}

/// A directory in which one MPI builds and runs `./program`.
pub struct Job {
    pub mpi: &'static Mpi,
    pub scratch: Scratch,
}

impl Job {
    /// The MPI's compiler for `source`, ready to make `./program` of it.
    pub fn compiler(&self, source: impl AsRef<Path>) -> Command {
        let source = source.as_ref();
        let is_c = source.extension().is_some_and(|extension| extension == "c");
        let tool = self.mpi.tool(if is_c { "mpicc" } else { "mpif90" });
        let mut compiler = self.scratch.command(tool);
        compiler.env("PATH", self.mpi.path());
        compiler.arg(source).args(["-o", "program"]);
        compiler
    }

    pub fn compile(&self, name: &str, flags: &[&str]) {
        self.compiler(program(name)).args(flags).succeeds();
    }

    /// The launcher, followed by `env`: its arguments are each rank's variables and command.
    pub fn launcher(&self, ranks: usize) -> Command {
        let mut launcher = self.scratch.command("timeout");
        launcher.args([
            "300",
            &self.mpi.tool("mpirun"),
            "-n",
            &ranks.to_string(),
            "env",
        ]);
        launcher.envs([
            ("OMPI_ALLOW_RUN_AS_ROOT", "1"),
            ("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"),
            ("OMPI_MCA_rmaps_base_oversubscribe", "1"),
            // The ranks are all here, and looking for a network takes longer than the test.
            ("OMPI_MCA_pml", "ob1"),
            ("OMPI_MCA_btl", "self,vader"),
            ("OMPI_MCA_osc", "pt2pt,sm"),
            ("UCX_TLS", "self,sm"),
        ]);
        if let Origin::CondaForge(_) = self.mpi.origin {
            launcher.envs([
                ("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"),
                ("OMPI_MCA_btl", "self,sm"),
                ("OMPI_MCA_osc", "rdma,sm"),
            ]);
        }
        launcher
    }

    /// The launcher with the wrappers preloaded, and writing to `traces/`.
    pub fn preloading(&self, ranks: usize) -> Command {
        let mut launcher = self.launcher(ranks);
        launcher.arg(format!("LD_PRELOAD={}", self.mpi.library()));
        launcher.arg("SCOPE_OUTPUT=traces/run");
        launcher
    }

    /// Runs `./program` with the wrappers preloaded, and returns what `inspect --json` says.
    pub fn trace(&self, ranks: usize) -> Value {
        let printed = alone(|| self.preloading(ranks).arg("./program").succeeds());
        assert!(!printed.stderr.contains("scope"), "{printed:?}");
        self.inspect("traces")
    }

    pub fn inspect(&self, input: &str) -> Value {
        inspect(self.scratch.join(input))
    }

    /// A launcher that kills its ranks may end before they have. They must keep journals.
    pub fn await_killed_ranks(&self) {
        let (start, is_running) = (Instant::now(), |it: &Value| it["running"] == true);
        while rows(&self.inspect("traces")["unfinished"])
            .iter()
            .any(is_running)
        {
            assert!(
                start.elapsed() < Duration::from_secs(180),
                "the ranks live on"
            );
        }
    }

    /// What a rank of [`trace`](Self::trace) recorded.
    pub fn messages(&self, rank: i32) -> Vec<Message> {
        let file = File::open(self.scratch.join(format!("traces/run_rank{rank:05}.spx"))).unwrap();
        let (blocks, mut messages) = (spx::read(&file).unwrap().blocks, Vec::new());
        for block in blocks.iter().filter(|block| block.kind == Message::KIND) {
            block
                .read(&file, |record| {
                    messages.push(Message::decode(record).unwrap())
                })
                .unwrap();
        }
        messages
    }
}

pub fn alone<T>(job: impl FnOnce() -> T) -> T {
    let _alone = RUNNING.lock().unwrap_or_else(PoisonError::into_inner);
    job()
}

pub fn rows(list: &Value) -> &[Value] {
    list.as_array().expect("a list")
}

/// How many calls of a region `inspect --json` counts.
pub fn calls(report: &Value, region: &str) -> u64 {
    let row = rows(&report["regions"])
        .iter()
        .find(|row| row["name"] == region);
    row.map_or(0, |row| row["calls"].as_u64().unwrap())
}

/// Every call path, as in `step > MPI_Send`, sorted.
pub fn paths(report: &Value) -> Vec<String> {
    let mut paths: Vec<String> = Vec::new();
    for node in rows(&report["tree"]) {
        let outer = node["parent"]
            .as_u64()
            .map(|p| format!("{} > ", paths[p as usize]));
        paths.push(outer.unwrap_or_default() + node["name"].as_str().unwrap());
    }
    paths.sort();
    paths
}

/// Sender, receiver, count and bytes.
pub fn traffic(report: &Value) -> Vec<[u64; 4]> {
    let row = |row: &Value| ["from", "to", "count", "bytes"].map(|key| row[key].as_u64().unwrap());
    rows(&report["messages"]).iter().map(row).collect()
}

#[track_caller]
pub fn assert_all_matched(report: &Value) {
    let mpi = &report["mpi"];
    assert!(mpi["unmatched"] == 0 && mpi["arrived_early"] == 0, "{mpi}");
}
