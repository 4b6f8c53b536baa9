//! Writes a run as scope-profiler's HDF5 profile, schema 3.

mod carried;
mod columns;
mod events;
mod extras;
mod index;
mod links;
mod metadata;
mod statistics;
mod target;
mod threads;
mod write;

pub(crate) use write::write;
