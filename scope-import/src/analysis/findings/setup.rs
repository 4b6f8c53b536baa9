//! The rule about a run that is over almost as soon as MPI has started.

use scope_trace::table::units::{duration, percent};

use super::finding::{Finding, Rule};
use super::subject::Subject;
use crate::analysis::mpi::{is_setup, setup_ns};

const MPI_SETUP: Rule = Rule {
    name: "mpi_setup",
    label: "Short run",
    section: "tree",
    advice: "",
};

/// From this part of the run, every other share in the tables looks like nothing.
const NEARLY_ALL: f64 = 0.9;

pub fn too_short(subject: &Subject) -> Option<Finding> {
    let ns = setup_ns(subject.run, subject.profile) as f64;
    if subject.numbers.share(ns) < NEARLY_ALL {
        return None;
    }
    let row = (subject.regions.iter()).find(|row| is_setup(subject.run.name_of(row.key)))?;
    let headline = format!(
        "The run does little besides starting and stopping MPI: {} takes {} of it.",
        subject.quoted(row.key),
        percent(row.own.share, 1.0),
    );
    let evidence = format!(
        "That is {}{}, which does not grow with the work. A longer run says more about the program.",
        duration(row.own.ns),
        subject.of_time(&row.own),
    );
    Some(subject.finding(MPI_SETUP, Some(row.key), headline, evidence))
}
