//! Real programs under a real `mpirun`, on Open MPI and on MPICH.

mod analysis;
mod bindings;
mod building;
mod causes;
mod examples;
mod hangs;
mod harness;
mod jobs;
mod records;
mod run;
mod sessions;
mod waits;
