//! The tool that LLVM's runtime reports to. The numbers and signatures are those of the OpenMP
//! standard's `omp-tools.h`.

mod callbacks;
mod levels;
mod own_code;
mod start;
mod task;

pub(super) use callbacks::on_behalf_of;
pub(super) use start::{is_in_use, keep_linked};
