//! The wrappers' own messages, over `c/team.c`.

#![allow(unsafe_code)]

use std::ffi::c_int;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use scope::internal::{spawn_helper, warn};

/// Ranks leave MPI's own start-up together, so one that takes this long is probably not coming.
const PATIENCE: Duration = Duration::from_secs(10);

unsafe extern "C" {
    fn scope_mpi_team_form();
    fn scope_mpi_team_free();
    fn scope_mpi_team_all(own: bool) -> bool;
    fn scope_mpi_team_send(value: i64, to: c_int);
    fn scope_mpi_team_receive(from: c_int) -> i64;
    fn scope_mpi_team_allgather(own: i64, all: *mut i64);
    fn scope_mpi_team_broadcast(values: *mut i64, count: c_int);
    fn scope_mpi_team_gather(
        own: *const u8,
        size: c_int,
        all: *mut u8,
        sizes: *const c_int,
        offsets: *const c_int,
    );
}

/// All ranks of `MPI_COMM_WORLD`. There is one, from inside `MPI_Init` to inside `MPI_Finalize`.
///
/// Every rank must call the same collective methods in the same order.
pub struct Team {
    pub rank: usize,
    size: usize,
}

/// The ranks brought more than one `MPI_Gatherv` can carry or rank 0 can hold: this many bytes.
pub struct TooLarge(pub i64);

impl Team {
    /// `rank` and `size` are those in `MPI_COMM_WORLD`.
    pub fn form(rank: usize, size: usize) -> Self {
        // Where there could be no roll call, a rank may lack the wrappers and never answer. MPI has
        // no way to withdraw from a collective operation, so all that can be done is to say so.
        let (formed, outcome) = mpsc::channel::<()>();
        let watcher = spawn_helper("scope-mpi-init", move || {
            if outcome.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
                warn(format_args!(
                    "rank {rank} has waited {PATIENCE:?} in MPI_Init for the other ranks' wrappers; \
                     if only some ranks have libscope_mpi, run all of those with SCOPE_MPI_SYNC=0"
                ));
            }
        });
        // SAFETY: this runs once, after MPI was initialised.
        unsafe { scope_mpi_team_form() };
        drop(formed);
        drop(watcher.map(thread::JoinHandle::join));
        Self { rank, size }
    }

    /// Whether `own` holds on every rank. No rank returns before all have called it.
    pub fn all(&self, own: bool) -> bool {
        // SAFETY: the communicator lives as long as `self`.
        unsafe { scope_mpi_team_all(own) }
    }

    pub fn send(&self, value: i64, to: usize) {
        // SAFETY: the communicator lives as long as `self`.
        unsafe { scope_mpi_team_send(value, to as c_int) }
    }

    pub fn receive(&self, from: usize) -> i64 {
        // SAFETY: the communicator lives as long as `self`.
        unsafe { scope_mpi_team_receive(from as c_int) }
    }

    /// Every rank's value, on every rank.
    pub fn allgather(&self, own: i64) -> Vec<i64> {
        let mut all = vec![0; self.size];
        // SAFETY: `all` has room for one value from each rank.
        unsafe { scope_mpi_team_allgather(own, all.as_mut_ptr()) };
        all
    }

    /// Overwrites `values` with rank 0's.
    pub fn broadcast(&self, values: &mut [i64]) {
        // SAFETY: MPI writes no more than the count it is given.
        unsafe { scope_mpi_team_broadcast(values.as_mut_ptr(), values.len() as c_int) }
    }

    /// Hands every rank's bytes to `consume`, on rank 0 alone and only if there are any.
    pub fn gather(&self, own: &[u8], consume: impl FnOnce(&[&[u8]])) -> Result<(), TooLarge> {
        let sizes = self.allgather(own.len() as i64);
        let total: i64 = sizes.iter().sum();
        if c_int::try_from(total).map_err(|_| TooLarge(total))? == 0 {
            return Ok(());
        }
        let sizes: Vec<_> = sizes.into_iter().map(|size| size as c_int).collect();
        let next = |end: &mut c_int, size| Some(std::mem::replace(end, *end + size));
        let offsets: Vec<_> = sizes.iter().copied().scan(0, next).collect();
        let (mut all, length) = (Vec::new(), if self.rank == 0 { total as usize } else { 0 });
        let mut has_room = [all.try_reserve_exact(length).is_ok().into()];
        self.broadcast(&mut has_room);
        if has_room == [0] {
            return Err(TooLarge(total));
        }
        all.resize(length, 0);
        let (size, to) = (sizes[self.rank], all.as_mut_ptr());
        // SAFETY: MPI writes to `all` on rank 0 only, where it holds the sum of `sizes`.
        unsafe { scope_mpi_team_gather(own.as_ptr(), size, to, sizes.as_ptr(), offsets.as_ptr()) };
        if self.rank == 0 {
            let part = |(&offset, &size)| &all[offset as usize..][..size as usize];
            consume(&offsets.iter().zip(&sizes).map(part).collect::<Vec<_>>());
        }
        Ok(())
    }
}

impl Drop for Team {
    fn drop(&mut self) {
        // SAFETY: this runs once, before MPI is finalised.
        unsafe { scope_mpi_team_free() }
    }
}
