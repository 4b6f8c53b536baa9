//! The findings, the report and the plots, through the command line.

mod browser;
mod findings;
mod node;
mod page;
mod plots;
mod project;
mod samples;
mod sources;
mod timeline;
#[allow(dead_code)]
mod traces;
