//! The report's main charts, as SVG and PNG.

mod canvas;
mod durations;
mod files;
mod flame;
mod ranks;
mod scaling;
mod steps;
mod timeline;

pub(crate) use files::{DETAIL, write};
