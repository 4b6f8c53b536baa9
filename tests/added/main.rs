//! All that the second release of scope added is still offered. `tests/released` has the first.
//!
//! An addition passes here, and a removal fails. Once this is released, do not edit these tests to
//! make them pass: each stands for programs and scripts that users have.

mod command_line;
mod formats;
mod json;
mod native;
mod packages;
#[allow(dead_code, reason = "it passes by compiling")]
mod rust;
mod settings;
mod support;
