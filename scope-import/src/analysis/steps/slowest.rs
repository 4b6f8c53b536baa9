//! Finds the region that made a step slow. Times are in nanoseconds.
//!
//! The cause is the path whose exclusive time exceeds its usual one by the most, on any rank.
//! What is usual is a rank's mean over the steps that are no slower than the median.

use scope_trace::ids::RankId;

/// A path on a rank, or with no path the time outside all regions.
#[derive(Clone, Copy, Default)]
pub(super) struct Suspect {
    pub path: Option<usize>,
    pub rank: RankId,
    pub own: f64,
    pub usual: f64,
}

impl Suspect {
    fn excess(&self) -> f64 {
        self.own - self.usual
    }
}

/// What the ranks so far say about one slow step.
#[derive(Clone, Copy, Default)]
pub(super) struct Case {
    /// How many ranks have the step, and the sum of its wall times on them.
    pub ranks: u32,
    pub wall: f64,
    work: Suspect,
    outside: Suspect,
    waiting: Suspect,
}

impl Case {
    pub(super) fn consider(&mut self, suspect: Suspect, is_mpi: bool) {
        let strongest = match suspect.path {
            Some(_) if is_mpi => &mut self.waiting,
            Some(_) => &mut self.work,
            None => &mut self.outside,
        };
        // Ranks finish in any order, which must not decide a tie.
        if (suspect.excess(), strongest.rank) > (strongest.excess(), suspect.rank) {
            *strongest = suspect;
        }
    }

    /// When one rank is late the others wait for as long, which is only the symptom. They wait in
    /// an MPI region, or outside all regions: at a frame's barrier, or in MPI that is not traced.
    pub(super) fn culprit(&self) -> Suspect {
        let is_elsewhere = self.work.rank != self.outside.rank;
        let share = if is_elsewhere { 0.5 } else { 1.0 };
        let late = if self.work.excess() >= share * self.outside.excess() {
            self.work
        } else {
            self.outside
        };
        if late.excess() >= self.waiting.excess() / 2.0 {
            late
        } else {
            self.waiting
        }
    }
}
