//! From samples to the hot function and the hot line, in every command.

mod compare;
mod exports;
mod inputs;
mod inspect;
mod recorded;
mod runs;
#[allow(dead_code)]
#[path = "../import/support.rs"]
mod support;
