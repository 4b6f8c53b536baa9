//! Times every procedure that a compiler has given hooks.
//!
//! | Compiled with | Calls | In |
//! |---|---|---|
//! | GCC's `-mfentry`, after inlining | `scope_enter_hook`, `__return__` | `x86_64`, then `fentry` |
//! | `-finstrument-functions` | `__cyg_profile_func_enter`, `_exit` | `functions` |
//!
//! A hook knows only an address. `sites` turns that into a region, or says to stay quiet. Each
//! thread's `stack` has its calls that were recorded and have not ended. Their stack pointers pair
//! a return with its call, and show which calls an exception or `longjmp` has left. The stack also
//! tallies each procedure's time, and has those throttled that are too short to time.
#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
mod fentry;
mod functions;
mod here;
mod reach;
mod sites;
mod stack;
#[cfg(target_arch = "x86_64")]
mod x86_64;
