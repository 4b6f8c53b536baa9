//! The names of addresses in binaries that real compilers made, as an HDF5 profile carries them.

mod builds;
mod compilers;
mod damage;
mod debug_files;
mod support;
