//! What the analysis finds, as plain data. Times are nanoseconds, and means over the ranks.

use scope_trace::ids::{RankId, RegionId, ThreadId};

use crate::analysis::mpi::Efficiency;

/// How a run used OpenMP. Only [`loops`](Self::loops) knows of nested regions: for all else, they
/// are work of the thread that forked them.
#[derive(Clone, Debug)]
pub struct OpenMpUse {
    /// The most threads that a rank had in parallel regions at once.
    pub threads: usize,
    /// What [`serial_share`](Self::serial_share) is of: the run, or with MPI the time between
    /// `MPI_Init` and `MPI_Finalize`.
    pub base_ns: f64,
    /// The time in no parallel region and in no MPI call.
    pub serial_ns: f64,
    /// The regions that have own time in that, the most first.
    pub serial_regions: Vec<(RegionId, f64)>,
    /// Of all threads of all ranks.
    pub hybrid: Efficiency,
    /// What MPI's own efficiencies leave of those. Without MPI, they are the same.
    pub openmp: Efficiency,
    /// Missing unless MPI was recorded, and all ranks are shown.
    pub mpi: Option<Efficiency>,
    /// The longest first.
    pub regions: Vec<ParallelRegion>,
    /// The largest loss first.
    pub loops: Vec<Loop>,
    /// In order of rank.
    pub members: Vec<Member>,
    /// Whether MPI was recorded.
    pub has_mpi: bool,
    /// Whether balance was judged at each barrier. A summary has only each thread's sum.
    pub is_by_execution: bool,
}

/// The work of a team's mean thread, and of its slowest, each added up over the executions.
#[derive(Clone, Copy, Debug, Default)]
pub struct Balance {
    pub mean_ns: f64,
    pub slowest_ns: f64,
}

/// All the executions of one `parallel` construct.
#[derive(Clone, Copy, Debug)]
pub struct ParallelRegion {
    pub region: RegionId,
    pub calls: f64,
    /// In its largest team.
    pub threads: usize,
    /// From fork to join.
    pub time_ns: f64,
    pub work: Balance,
}

/// What a team does between two barriers, which is most often one loop.
#[derive(Clone, Copy, Debug)]
pub struct Loop {
    /// The parallel region that it is in.
    pub parallel: RegionId,
    /// The wait at its end. At the closing barrier, this is `parallel` again.
    pub end: RegionId,
    pub calls: f64,
    pub work: Balance,
}

/// One thread's time in the parallel regions that it took part in.
#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub rank: RankId,
    pub thread: ThreadId,
    pub work_ns: i64,
    /// At barriers inside the regions, and for tasks.
    pub inner_wait_ns: i64,
    /// At the closing barriers, and to be started.
    pub closing_wait_ns: i64,
}

impl OpenMpUse {
    /// [`base_ns`](Self::base_ns) in words.
    pub fn base(&self) -> &'static str {
        match self.has_mpi {
            true => "the time between MPI_Init and MPI_Finalize",
            false => "the run",
        }
    }

    /// From 0 to 1.
    pub fn serial_share(&self) -> f64 {
        fraction(self.serial_ns, self.base_ns).unwrap_or(0.0)
    }

    /// That of all parallel regions together.
    pub fn load_balance(&self) -> f64 {
        let mut all = Balance::default();
        self.regions.iter().for_each(|it| all.add(it.work, 1.0));
        all.ratio()
    }

    /// The part of the time in parallel regions that the mean thread waits.
    pub fn wait_share(&self) -> f64 {
        let sum = |of: fn(&ParallelRegion) -> f64| self.regions.iter().map(of).sum();
        fraction(sum(ParallelRegion::wait_ns), sum(|it| it.time_ns)).unwrap_or(0.0)
    }
}

impl Balance {
    /// The load balance: 1 if every thread works as long as the slowest.
    pub fn ratio(self) -> f64 {
        fraction(self.mean_ns, self.slowest_ns).unwrap_or(1.0)
    }

    /// What an even split would save.
    pub fn lost_ns(self) -> f64 {
        (self.slowest_ns - self.mean_ns).max(0.0)
    }

    pub(super) fn add(&mut self, other: Self, weight: f64) {
        self.mean_ns += weight * other.mean_ns;
        self.slowest_ns += weight * other.slowest_ns;
    }

    /// Of the work of each thread.
    pub(super) fn of(works: impl Iterator<Item = i64>) -> Self {
        let (mut threads, mut sum, mut slowest_ns) = (0.0, 0.0, 0.0_f64);
        for work in works.map(|ns| ns.max(0) as f64) {
            (threads, sum, slowest_ns) = (threads + 1.0, sum + work, slowest_ns.max(work));
        }
        Self {
            mean_ns: if threads > 0.0 { sum / threads } else { 0.0 },
            slowest_ns,
        }
    }
}

impl ParallelRegion {
    /// The part of its time in which the mean thread does not work.
    pub fn wait_ns(&self) -> f64 {
        (self.time_ns - self.work.mean_ns).max(0.0)
    }
}

pub(super) fn fraction(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| (part / whole).min(1.0))
}
