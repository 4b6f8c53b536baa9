//! Finds out whether every rank has the wrappers, without sending a message.
//!
//! A rank that lacks them would take a message of ours for the program's, and would never join a
//! collective operation. So the ranks meet in MPI's name service, which the launcher keeps:
//!
//! 1. Every rank publishes that it is there.
//! 2. One that sees rank 0 there promises to wait for its verdict. Else it gives up, after a while.
//! 3. Rank 0 waits a while for each promise, and publishes whether it got them all.
//!
//! Nobody gives up after promising, so however late a rank is, all reach the same answer.

#![allow(unsafe_code)]

use std::ffi::{CString, c_char};
use std::time::{Duration, Instant};
use std::{env, thread};

use scope::internal::warn;

use crate::tracker::digest;

/// Ranks leave MPI's own start-up together, so one that takes this long is not coming.
const PATIENCE: Duration = Duration::from_secs(5);
const YES: u8 = b'y';
const NO: u8 = b'n';

unsafe extern "C" {
    fn scope_mpi_team_publish(name: *const c_char, letter: u8) -> bool;
    fn scope_mpi_team_look_up(name: *const c_char) -> u8;
    fn scope_mpi_team_was_spawned() -> bool;
}

/// Where the launcher has no name service, or a parent job has used it, all are taken to have them.
pub fn all_have_wrappers(rank: usize, size: usize) -> bool {
    // SAFETY: MPI is initialised.
    let was_spawned = || unsafe { scope_mpi_team_was_spawned() };
    if size == 1 || was_spawned() || !may_ask() || !publish("here", rank, YES) {
        return true;
    }
    let missing = if rank == 0 {
        let missing = (1..size).find(|&other| wait_for("waits", other, PATIENCE, size).is_none());
        publish("verdict", 0, if missing.is_none() { YES } else { NO });
        missing
    } else if wait_for("here", 0, PATIENCE, size).is_none() {
        // The first of several speaks for those that follow it.
        if look_up("here", rank - 1).is_some() {
            return false;
        }
        Some(0)
    } else {
        return publish("waits", rank, YES)
            && wait_for("verdict", 0, Duration::MAX, size) == Some(YES);
    };
    if let Some(missing) = missing {
        warn(format_args!(
            "rank {missing} does not seem to have libscope_mpi, so the ranks that do will neither \
             compare their clocks nor gather their frames; SCOPE_MPI_SYNC=0 saves the {PATIENCE:?} \
             of finding that out"
        ));
    }
    missing.is_none()
}

/// Slurm's PMIx server has no name service, and Open MPI then prints an error on each rank that
/// asks for it. So of the PMIx launchers, only Open MPI's own is asked.
fn may_ask() -> bool {
    env::var_os("PMIX_NAMESPACE").is_none() || env::var_os("OMPI_COMM_WORLD_SIZE").is_some()
}

fn wait_for(what: &str, rank: usize, patience: Duration, size: usize) -> Option<u8> {
    // One process answers all ranks, so the more there are, the less often each may ask.
    let longest = Duration::from_millis(2 + size as u64 / 2).min(PATIENCE / 2);
    let (start, mut pause) = (Instant::now(), longest / 16);
    loop {
        let is_last = start.elapsed() > patience;
        let found = look_up(what, rank);
        if found.is_some() || is_last {
            return found;
        }
        thread::sleep(pause);
        pause = longest.min(2 * pause);
    }
}

fn publish(what: &str, rank: usize, letter: u8) -> bool {
    // SAFETY: MPI is initialised, and the name is a C string.
    unsafe { scope_mpi_team_publish(name(what, rank).as_ptr(), letter) }
}

fn look_up(what: &str, rank: usize) -> Option<u8> {
    // SAFETY: as above.
    Some(unsafe { scope_mpi_team_look_up(name(what, rank).as_ptr()) }).filter(|&it| it != 0)
}

/// Several jobs can share one server.
fn name(what: &str, rank: usize) -> CString {
    let job = digest(&env::var_os("PMIX_NAMESPACE"));
    CString::new(format!("scope-{job:x}-{what}-{rank}")).unwrap_or_default()
}
