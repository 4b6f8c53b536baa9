//! Who a session belongs to, which decides who may replace it.

/// Who started a session.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    /// A Rust host, which holds a `Session`.
    Rust,
    /// Fortran or C. Another start of theirs replaces the session, and creates no directory.
    Native,
    /// `MPI_Init`, until the application starts its own and so takes it over.
    Mpi,
}
