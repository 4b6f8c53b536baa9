//! Each figure means the same in the tables, in JSON, in the findings and in the report.

mod figures;
mod findings;
mod openmp;
mod parents;
#[allow(dead_code)]
#[path = "../report/project.rs"]
mod project;
mod properties;
#[allow(dead_code)]
#[path = "../report/traces.rs"]
mod traces;
mod views;
