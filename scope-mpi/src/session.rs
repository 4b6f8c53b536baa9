//! The wrappers' dealings with the recorder, from `MPI_Init` to `MPI_Finalize`.

use std::env;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Mutex, MutexGuard, Once};

use scope::internal::{self, Owner, warn};
use scope::{Config, Region};
use scope_trace::sync::Unpoisoned;
use scope_trace::{Ended, job};

use crate::barrier::Barrier;
use crate::clocks::Clocks;
use crate::roll_call;
use crate::team::{Team, TooLarge};

/// Where a session that `MPI_Init` starts is saved, unless the settings say otherwise.
const DEFAULT_PREFIX: &str = "profile";

/// Present while the wrappers may send messages of their own.
static CONNECTION: Mutex<Option<(Team, Clocks, Barrier)>> = Mutex::new(None);

/// Memory that is set aside for `MPI_Finalize`. The other ranks wait there for this one's part,
/// so it cannot be refused.
static SPARE: Mutex<Vec<u8>> = Mutex::new(Vec::new());

/// Runs before `MPI_Init`, so that it is timed too.
pub fn start() {
    // After a session that the program has already finished, ours could overwrite its trace.
    if internal::latest().is_none()
        && let Err(error) = internal::start(Config::new(DEFAULT_PREFIX), Owner::Mpi)
    {
        warn(format_args!("MPI_Init starts no session: {error}"));
    }
}

/// Runs at the end of `MPI_Init`.
///
/// What it sends does not depend on whether this rank records: the others would wait for ever.
pub fn connect(rank: usize, size: usize, is_concurrent: bool, library: &str, host: &str) {
    internal::set_world_rank(rank as u32);
    internal::set_metadata(job::MPI_RANK, &rank.to_string());
    internal::set_metadata(job::MPI_SIZE, &size.to_string());
    let library: Vec<_> = library.split_whitespace().collect();
    internal::set_metadata("mpi_library", &library.join(" "));
    if is_concurrent {
        internal::set_metadata(job::MPI_THREADS, "multiple");
    }
    if !may_send() || !roll_call::all_have_wrappers(rank, size) {
        return;
    }
    let _ = SPARE
        .lock()
        .map(|mut spare| spare.try_reserve_exact((512 << 10) + 64 * size));
    let team = Team::form(rank, size);
    let mut id = [RandomState::new().hash_one(host) as i64];
    team.broadcast(&mut id);
    internal::set_world_id(id[0] as u64);
    // Only now have all ranks let go of the name that they had before they knew their own.
    internal::set_world_rank(rank as u32);
    let clocks = Clocks::discover(&team, host);
    internal::add_clock_offset(clocks.measure(&team));
    let barrier = Barrier::agree(&team);
    *connection() = Some((team, clocks, barrier));
    internal::frames::mpi_attach(|| {
        if let Some((team, _, barrier)) = &mut *connection() {
            barrier.wait(team);
        }
    });
}

fn may_send() -> bool {
    let value = env::var("SCOPE_MPI_SYNC").unwrap_or_default();
    match &*value.trim().to_lowercase() {
        "0" | "false" | "no" | "off" => false,
        "" | "1" | "true" | "yes" | "on" => true,
        _ => {
            warn(format_args!(
                "SCOPE_MPI_SYNC is {value:?}, not 0 or 1; taking it for 1"
            ));
            true
        }
    }
}

fn connection() -> MutexGuard<'static, Option<(Team, Clocks, Barrier)>> {
    CONNECTION.lock().unpoisoned()
}

/// Runs at the start of `MPI_Finalize`, the one place that every rank is sure to reach.
pub fn disconnect() {
    let Some((team, clocks, barrier)) = connection().take() else {
        return;
    };
    let _ = SPARE.lock().map(|mut spare| *spare = Vec::new());
    barrier.leave(&team);
    internal::add_clock_offset(clocks.measure(&team));
    let frames = internal::frames::gather_blob().unwrap_or_default();
    let gathered = team.gather(&frames, |blobs| {
        if let Err(error) = internal::frames::export_gathered(blobs) {
            warn(error);
        }
    });
    if let (Err(TooLarge(bytes)), 0) = (gathered, team.rank) {
        warn(format_args!(
            "the ranks' frames take {bytes} bytes, more than rank 0 has free or than the 2 GiB \
             that can be gathered; `scope export frames-hdf5` exports them from the traces"
        ));
    }
}

/// Runs after `MPI_Finalize`. A session that the program has taken over is the program's to finish.
pub fn finish() {
    let ours = internal::latest().filter(|session| session.owner() == Owner::Mpi);
    // Regions that are open around `MPI_Finalize` would be lost now, and are saved at exit.
    if let Some(session) = ours.filter(|session| session.open_regions().is_empty())
        && let Err(error) = session.finish()
    {
        warn(error);
    }
}

/// `MPI_Abort` does not return, so it is recorded as a call that takes no time.
pub fn save_before_abort() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        drop(internal::region("MPI_Abort").map(Region::enter));
        if let Some(session) = internal::latest().filter(|session| session.is_active())
            && let Err(error) = session.flush_as(Ended::Killed)
        {
            warn(error);
        }
    });
}
