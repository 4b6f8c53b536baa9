//! What the workspace's tests share: where things are, and how to compile and run programs.
//!
//! Every helper panics, with the command and its output, rather than return an error.

mod emulation;
mod fuzz;
mod library;
mod profile;
mod run;
mod scratch;
mod workspace;

pub use emulation::{is_emulated, launch};
pub use fuzz::{Dice, fuzz};
pub use library::{JSON, Library};
pub use profile::{call_paths, inspect};
pub use run::{Printed, Run, command, copy_program};
pub use scratch::{FLANG, GFORTRAN, SYSTEM_LIBRARIES, Scratch};
pub use workspace::{
    cargo, fortran_library, instrument_flags, preload_library, python, root, scope_import,
    scope_run, target_dir,
};
