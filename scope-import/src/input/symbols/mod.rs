//! Turns recorded addresses into functions, files and lines.
//!
//! A trace has only addresses, and the list of modules that the process had loaded. Say that
//! `0x5555_1234` lies in `./app`, which was loaded at `0x5555_0000`:
//!
//! | File | Does |
//! |---|---|
//! | `lookup` | gathers the addresses of all ranks by binary: `0x1234` of that build of `./app` |
//! | `locate` | finds that very build, and its debug file |
//! | `elf`, `dwarf` | say that it is `solver.f90:10` in `sq`, inlined at line 17 of `sweep` |
//! | `scope_trace::demangle` | turns `__solver_MOD_sweep._omp_fn.0` into `solver::sweep` |
//! | `binary`, `table` | put those together, and give each function and file one id |
//! | `names` | holds the answers, and `carry` packs a rank's share of them for a profile |
//! | `regions` | names the regions that the recorder knew by an address |

mod binary;
mod carry;
mod dwarf;
mod elf;
mod locate;
mod lookup;
mod names;
mod regions;
mod table;

pub(crate) use lookup::look_up;
pub(crate) use names::{Names, hint};
pub(crate) use regions::name_regions;
