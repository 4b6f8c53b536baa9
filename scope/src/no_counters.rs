//! Stands in for the counters on the systems that they do not know.

use scope_core::record::Recording;

use crate::error::warn;
use crate::settings::Config;

pub(crate) fn start(_: &Recording, config: &Config) {
    if !config.counters.is_empty() {
        warn("recording without counters: they need Linux on x86-64 or AArch64");
    }
}
