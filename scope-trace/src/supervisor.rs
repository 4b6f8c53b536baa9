//! What `scope run` tells the recorders of the processes below it, through their environment.
//!
//! The program that it starts records into the run's directory. Every other process, such as the
//! commands of a job script, gets a subdirectory, so none can overwrite another.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// Begins the name of each of its variables.
pub const VARIABLES: &str = "SCOPE_RUN_";
const PID: &str = "SCOPE_RUN_PID";
const DIRECTORY: &str = "SCOPE_RUN_DIRECTORY";
const RANK: &str = "SCOPE_RUN_RANK";
const MPI: &str = "SCOPE_RUN_MPI";

/// The prefix of the traces. It marks them as ones that the next `scope run` may replace.
pub const TRACE_NAME: &str = "scope-run";

/// One `scope run`.
#[derive(Clone, Debug)]
pub struct Supervisor {
    /// Its own process.
    pub pid: u32,
    /// Where the run is recorded. It is absolute.
    pub directory: PathBuf,
    /// Its rank, if a launcher started several of it.
    pub rank: Option<u32>,
    /// The builds of `libscope_mpi.so` to choose from, best first.
    pub wrappers: Vec<Wrappers>,
}

/// A build of `libscope_mpi.so`.
#[derive(Clone, Debug)]
pub struct Wrappers {
    /// The MPI that it fits, by the name of its C library, such as `libmpi.so.40`.
    pub mpi: String,
    /// How that MPI's description of itself names it, since MPICH and Intel MPI give their
    /// libraries one name. Empty if any will do.
    pub product: String,
    /// The version of that MPI, as in `5.0.2`.
    pub version: String,
    /// A path that can stand in `LD_PRELOAD`.
    pub library: String,
}

impl Supervisor {
    /// The one above this process, if there is one.
    pub fn of_this_process() -> Option<Self> {
        let number = |name| env::var(name).ok()?.parse().ok();
        let wrappers = |entry: &str| {
            let mut fields = entry.splitn(4, '=').map(String::from);
            Some(Wrappers {
                mpi: fields.next()?,
                product: fields.next()?,
                version: fields.next()?,
                library: fields.next()?,
            })
        };
        let entries = env::var(MPI).unwrap_or_default();
        Some(Self {
            pid: number(PID)?,
            directory: env::var_os(DIRECTORY)?.into(),
            rank: number(RANK),
            wrappers: entries.split(':').filter_map(wrappers).collect(),
        })
    }

    /// What [`of_this_process`](Self::of_this_process) reads.
    pub fn variables(&self) -> [(&'static str, OsString); 4] {
        let entry = |it: &Wrappers| [&*it.mpi, &it.product, &it.version, &it.library].join("=");
        let entries = Vec::from_iter(self.wrappers.iter().map(entry));
        let rank = self.rank.map(|rank| rank.to_string());
        [
            (PID, self.pid.to_string().into()),
            (DIRECTORY, self.directory.clone().into()),
            (RANK, rank.unwrap_or_default().into()),
            (MPI, entries.join(":").into()),
        ]
    }

    /// Whether it started this very process, and not one above it.
    pub fn is_parent(&self) -> bool {
        #[cfg(unix)]
        return std::os::unix::process::parent_id() == self.pid;
        #[cfg(not(unix))]
        return false;
    }

    /// Where a process other than the main one has its trace: `process-4242-sed`.
    pub fn subdirectory(&self, pid: &str, program: &Path) -> PathBuf {
        let program = program.file_name().unwrap_or_default().to_string_lossy();
        let is_plain = |c: &char| c.is_ascii_alphanumeric() || "._-".contains(*c);
        let program: String = program.chars().filter(is_plain).take(40).collect();
        let rank = self.rank.map(|rank| format!("rank{rank}-"));
        let name = format!("process-{}{pid}-{program}", rank.unwrap_or_default());
        self.directory.join(name)
    }
}

/// Whether this process is further down under a `scope run`. It then leaves it to the first one to
/// speak of the settings, or every command of a script would repeat that.
pub fn is_descendant() -> bool {
    Supervisor::of_this_process().is_some_and(|supervisor| !supervisor.is_parent())
}

/// If `name` is that of a [`Supervisor::subdirectory`], the rank of its supervisor.
pub fn rank_of_subdirectory(name: &str) -> Option<Option<u32>> {
    let (first, _) = name.strip_prefix("process-")?.split_once('-')?;
    match first.strip_prefix("rank") {
        Some(rank) => rank.parse().ok().map(Some),
        None => first.parse::<u32>().ok().map(|_| None),
    }
}

/// Whether a library of this file name is the C library of an MPI.
pub fn is_mpi_library(name: &str) -> bool {
    let stem = name.split_once(".so").map_or("", |(stem, _)| stem);
    // Cray's are `libmpi_cray` and `libmpi_gnu_123`, and IBM's is `libmpi_ibm`.
    let vendors = [
        "libmpi_cray",
        "libmpi_gnu",
        "libmpi_intel",
        "libmpi_nvidia",
        "libmpi_ibm",
    ];
    matches!(stem, "libmpi" | "libmpich" | "libmpi_abi")
        || vendors.iter().any(|it| stem.starts_with(it))
}
