//! The findings, the report and the plots, through the command line.

mod advice;
mod browser;
mod changes;
mod figures;
mod findings;
mod node;
mod page;
mod plots;
mod project;
mod samples;
mod shading;
mod sources;
mod timeline;
#[allow(dead_code)]
mod traces;
