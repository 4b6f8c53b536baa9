//! The keys of a trace's metadata that say which job it is from.
//!
//! Each is absent where the process could not know. One that no launcher started is rank 0 of 1.

/// The name in `SCOPE_JOB`.
pub const NAME: &str = "job";
/// What the launcher calls this launch.
pub const LAUNCH_ID: &str = "launch_id";
/// The rank that the launcher gave. The trace may have been given another.
pub const LAUNCH_RANK: &str = "launch_rank";
/// How many processes the launcher started.
pub const LAUNCH_SIZE: &str = "launch_size";
/// A random number that the MPI wrappers agreed on.
pub const MPI_ID: &str = "mpi_id";
/// The rank in `MPI_COMM_WORLD`.
pub const MPI_RANK: &str = "mpi_rank";
/// The size of `MPI_COMM_WORLD`.
pub const MPI_SIZE: &str = "mpi_size";
/// Present if any thread may call MPI at any time.
pub const MPI_THREADS: &str = "mpi_threads";
