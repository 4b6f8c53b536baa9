//! Annotated Rust code, and the traces that it leaves.

mod compiled;
mod futures;
mod guards;
#[cfg(feature = "tracing")]
mod layer;
mod libraries;
mod mixed;
mod names;
mod parents;
mod runtime;
mod support;
mod threads;
