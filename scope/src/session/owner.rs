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
    /// Nobody in particular: `SCOPE_START`. It lasts until the exit, or until it is taken over.
    Process,
}

impl Owner {
    /// Whether the application's own start takes its session over, with the calls so far.
    pub(super) fn is_stand_in(self) -> bool {
        matches!(self, Self::Mpi | Self::Process)
    }
}
