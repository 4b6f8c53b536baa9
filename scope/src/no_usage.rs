//! Stands in for the kernel's account of a process on the systems that it does not know.

use std::sync::Arc;

use scope_core::record::Recording;
use scope_trace::log::Logbook;

#[derive(Debug)]
pub(crate) struct Accountant;

impl Accountant {
    pub(crate) fn start(_: &Recording) -> Arc<Self> {
        Arc::new(Self)
    }

    pub(crate) fn leave_times(&self, _: bool) {}

    pub(crate) fn restart(&self) {}

    pub(crate) fn collect(&self, _: &Logbook) {}
}
