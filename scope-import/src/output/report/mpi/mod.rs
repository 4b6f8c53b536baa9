//! The report's section about MPI: where its time went, whose work caused that, and what was moved.

mod causes;
mod data;
mod gather;
mod moved;
mod names;
mod time;

pub use data::Mpi;
pub use gather::gather;
