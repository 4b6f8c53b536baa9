//! A period, divided by what it was spent on. The page draws it as one bar.

use serde::Serialize;

use super::figures::rounded;

#[derive(Serialize)]
pub struct Breakdown {
    /// Whose time it is, and which.
    title: String,
    slices: Vec<Slice>,
}

#[derive(Serialize)]
struct Slice {
    name: &'static str,
    kind: Use,
    time: i64,
    share: f64,
}

/// What decides a slice's colour.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Use {
    Work,
    Wait,
    Overhead,
    Serial,
    Unknown,
}

impl Breakdown {
    /// Leaves out the parts that took no time.
    pub fn new(title: String, whole_ns: f64, parts: &[(&'static str, Use, f64)]) -> Self {
        let slices = parts.iter().filter(|(.., ns)| *ns >= 0.5);
        let slices = slices.map(|&(name, kind, ns)| Slice {
            name,
            kind,
            time: ns.round_ties_even() as i64,
            share: rounded(ns / whole_ns.max(1.0)),
        });
        Self {
            title,
            slices: slices.collect(),
        }
    }
}
