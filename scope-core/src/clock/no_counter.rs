//! Stands in for the counter on a target that has none.

#[derive(Debug)]
pub enum Counter {}

impl Counter {
    pub(super) fn new() -> Option<Self> {
        None
    }

    pub(super) fn tick(&self) -> u64 {
        match *self {}
    }

    pub(super) fn rate(&self) -> f64 {
        match *self {}
    }
}
