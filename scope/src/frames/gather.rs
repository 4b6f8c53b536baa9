//! Lets `scope-mpi` bring every rank's frames to rank 0.
//!
//! The gather happens in `MPI_Finalize`, which all ranks are sure to call. Finishing a session is
//! therefore never collective: before that point it leaves its part here to wait.

use std::process;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard};

use scope_core::record::thread;
use scope_trace::log::Snapshot;
use scope_trace::steps::Part;
use scope_trace::sync::Unpoisoned;

use super::publish::{failure, publish, publish_alone};
use crate::error::{Error, warn};
use crate::settings::FrameOptions;

const ROOT_TAKES_NO_PART: &str = "other ranks sent their frames, but rank 0 is not set up to \
    export or print them; `scope export frames-json` makes the file from the traces";

/// The process that is attached, or 0. The child of a fork is no rank, and never takes the lock.
static ATTACHED_PID: AtomicU32 = AtomicU32::new(0);
static GATHER: Mutex<Gather> = Mutex::new(Gather {
    barrier: None,
    waiting: None,
    sent_early: None,
    settings: None,
});

struct Gather {
    /// Set between `MPI_Init` and `MPI_Finalize`.
    barrier: Option<fn()>,
    /// The part of a session that has finished.
    waiting: Option<(FrameOptions, Vec<u8>)>,
    /// The recording that was gathered while it was still active.
    sent_early: Option<u64>,
    /// Those of the part that was sent.
    settings: Option<FrameOptions>,
}

fn lock() -> Option<MutexGuard<'static, Gather>> {
    (ATTACHED_PID.load(Relaxed) == process::id()).then(|| GATHER.lock().unpoisoned())
}

pub(crate) fn is_wanted(settings: &FrameOptions) -> bool {
    settings.gather && (settings.exports() || settings.prints())
}

/// Says that MPI is up, and that `gather_blob` will be called before it goes down.
pub fn mpi_attach(barrier: fn()) {
    GATHER.lock().unpoisoned().barrier = Some(barrier);
    ATTACHED_PID.store(process::id(), Relaxed);
}

pub(super) fn barrier() {
    if let Some(barrier) = lock().and_then(|gather| gather.barrier) {
        barrier();
    }
}

/// Takes charge of a finishing session's export and table, if they are rank 0's to make.
pub(super) fn defer(
    settings: &FrameOptions,
    snapshot: &Snapshot,
    part: &Part,
) -> Result<bool, Error> {
    let Some(mut gather) = lock() else {
        return Ok(false);
    };
    if gather.sent_early == Some(snapshot.extras.recording_id) {
        return Ok(true);
    }
    if gather.barrier.is_none() || !is_wanted(settings) {
        return Ok(false);
    }
    let bytes = part
        .pack()
        .map_err(|error| failure(&settings.output, &error))?;
    give_up(gather.waiting.replace((settings.clone(), bytes)));
    Ok(true)
}

/// There is one gather, and it is for the last session. An earlier one is exported by each rank.
fn give_up(earlier: Option<(FrameOptions, Vec<u8>)>) {
    if let Some((settings, bytes)) = earlier {
        let part = Part::unpack(&bytes).map_err(|error| failure(&settings.output, &error));
        if let Err(error) = part.and_then(|part| publish_alone(&settings, part, true)) {
            warn(error);
        }
    }
}

/// The part to send: that of the `active` session, with its recording's id and its settings, or
/// else the one that is waiting. No barrier is called after this.
pub(crate) fn take_part(active: Option<(u64, FrameOptions, Vec<u8>)>) -> Option<Vec<u8>> {
    let mut gather = lock()?;
    gather.barrier = None;
    if let Some((recording, settings, bytes)) = active {
        gather.sent_early = Some(recording);
        give_up(gather.waiting.replace((settings, bytes)));
    }
    let (settings, bytes) = gather.waiting.take()?;
    gather.settings = Some(settings);
    Some(bytes)
}

/// On rank 0, writes the export and prints the table. `blobs` is indexed by rank, and not all
/// of them are empty.
pub fn export_gathered(blobs: &[&[u8]]) -> Result<(), Error> {
    thread::unrecorded(|| {
        let Some(settings) = lock().and_then(|mut gather| gather.settings.take()) else {
            return Err(Error::Settings(ROOT_TAKES_NO_PART.into()));
        };
        let mut parts = Vec::new();
        for (rank, blob) in (0..).zip(blobs).filter(|(_, blob)| !blob.is_empty()) {
            let mut part = Part::unpack(blob).map_err(|error| failure(&settings.output, &error))?;
            // An application may have given several ranks the same number.
            part.rank = rank;
            parts.push(part);
        }
        publish(&settings, &parts)
    })
}
