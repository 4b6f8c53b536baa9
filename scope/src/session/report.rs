//! The timer table of a session, and its part of the table and the export of all ranks.

use std::path::Path;

use scope_core::clock::now_ns;
use scope_core::record::thread;
use scope_trace::steps::{Coverage, Part, TableOptions};

use super::current;
use super::handle::Session;
use super::state::State;
use crate::error::{Error, warn};
use crate::frames::gather;
use crate::frames::publish::{failure, print, table};

/// This rank's part, if the settings ask for a gather; empty if it could not be had.
/// No barrier is called after this.
pub fn gather_blob() -> Option<Vec<u8>> {
    thread::unrecorded(|| {
        // The session's lock comes before the gather's.
        let active = current::latest().filter(|state| state.is_active());
        gather::take_part(active.and_then(|state| {
            let settings = state.config(|config| config.profiling.clone());
            let settings = settings.filter(gather::is_wanted)?;
            let bytes = state.snapshot().and_then(|snapshot| {
                let part = Part::new(&snapshot, Some(now_ns()));
                part.pack()
                    .map_err(|error| failure(&settings.output, &error))
            });
            let bytes = bytes.map_err(warn).unwrap_or_default();
            Some((state.recording.book.id, settings, bytes))
        }))
    })
}

fn table_of(state: Option<&State>, options: &TableOptions) -> Result<String, Error> {
    let Some(state) = state else {
        return Ok(String::new());
    };
    thread::unrecorded(|| {
        if let Some(table) = state.running_table(options) {
            return table.map_err(|error| failure(Path::new("the timer table"), &error));
        }
        // Finishing frees the single calls, without which their time cannot be divided.
        let snapshot = state.snapshot()?;
        table(
            &[Part::new(&snapshot, None)],
            Coverage::WholeSession,
            None,
            options,
        )
    })
}

fn options_of(state: Option<&State>) -> TableOptions {
    let configured = state.and_then(|it| it.config(|config| config.profiling.table.clone()));
    configured.unwrap_or_default()
}

/// The table options in the settings of the latest session.
pub fn table_options() -> TableOptions {
    options_of(current::latest().as_deref())
}

/// The timer table of the latest session; empty if there has been none.
pub fn report(options: &TableOptions) -> Result<String, Error> {
    table_of(current::latest().as_deref(), options)
}

impl Session {
    /// Prints this process's timer table on stdout, with the options in the settings.
    ///
    /// It covers the frames that have ended. If there are none, or once the session has finished,
    /// it covers every completed call.
    pub fn report(&self) {
        match self.timer_table(&options_of(self.state.as_deref())) {
            Ok(table) => thread::unrecorded(|| print(&table)),
            Err(error) => warn(error),
        }
    }

    /// The table that [`report`](Self::report) prints, as text and with other options.
    ///
    /// ```
    /// # let directory = tempfile::tempdir()?;
    /// # std::env::set_current_dir(&directory)?;
    /// use scope::TableOptions;
    ///
    /// let session = scope::init("profile")?;
    /// scope::Region::new("sweep").enter().stop();
    /// let table = session.timer_table(&TableOptions::new().title("Heat").ascii(true))?;
    /// assert!(table.contains("Heat") && table.contains("sweep"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If memory runs out, or the session's journal cannot be read.
    pub fn timer_table(&self, options: &TableOptions) -> Result<String, Error> {
        table_of(self.state.as_deref(), options)
    }
}
