//! What happens to frames when a session starts and when it finishes.

use std::process;
use std::sync::Mutex;

use scope_core::clock::now_ns;
use scope_trace::log::{Ledger, Snapshot};
use scope_trace::steps::Part;
use scope_trace::sync::Unpoisoned;
use scope_trace::{launcher, supervisor};

use super::publish::{FIRST_PID, NO_HDF5, publish_alone};
use super::{gather, open};
use crate::error::{Error, warn};
use crate::settings::{Config, ExportFormat};

/// A session starts, or is taken over.
pub(crate) fn on_start(config: &Config, ledger: &mut Ledger) {
    static SAID: Mutex<Vec<String>> = Mutex::new(Vec::new());
    FIRST_PID.get_or_init(process::id);
    let settings = &config.profiling;
    open::configure(settings, ledger);

    // A lone process may call itself any rank, and has nobody to speak for it.
    if launcher::rank().unwrap_or(0) == 0 && !supervisor::is_descendant() {
        let lacks_hdf5 = settings.format != ExportFormat::Json && !cfg!(feature = "hdf5");
        let foreseen = (settings.exports() && lacks_hdf5).then(|| NO_HDF5.to_owned());
        let mut said = SAID.lock().unpoisoned();
        for notice in settings.notices.iter().chain(&foreseen) {
            if !said.contains(notice) {
                warn(notice);
                said.push(notice.clone());
            }
        }
    }
}

/// A session has saved its last trace. An error leaves it active, unless it is in the settings.
pub(crate) fn on_finish(config: &Config, snapshot: &Snapshot) -> Result<(), Error> {
    let settings = &config.profiling;
    if !settings.exports() && !settings.prints() {
        return Ok(());
    }
    let part = Part::new(snapshot, Some(now_ns()));
    if gather::defer(settings, snapshot, &part)? {
        return Ok(());
    }
    publish_alone(settings, part, snapshot.rank > 0 || launcher::has_others())
}
