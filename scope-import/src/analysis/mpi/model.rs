//! What the analysis finds, as plain data. Ranks are world ranks, and times are nanoseconds.

use std::ops::Range;

use rustc_hash::FxHashMap;
use scope_trace::ids::{NodeId, RankId, RegionId, ThreadId};
use serde::{Serialize, Serializer};

/// How a run used MPI.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MpiUse {
    /// The time of each rank that is shown, in order of rank.
    pub ranks: Vec<RankTime>,
    /// The same of every rank that was analysed, which includes those that `--ranks` hides.
    pub job: Vec<RankTime>,
    /// How many more ranks the job had, of which there is no trace.
    pub missing_ranks: u64,
    /// Point-to-point traffic, ordered by sender and then receiver.
    pub traffic: Vec<Traffic>,
    /// Time lost to ranks that came late, the largest loss first.
    pub waits: Vec<Wait>,
    /// All the waits together, as a share of the run.
    pub wait_share: f64,
    /// The waits by rank, routine and the address that it was called from.
    pub site_waits: FxHashMap<(RankId, RegionId, u64), i64>,
    /// What the time in MPI consists of.
    pub split: Split,
    /// The work behind the waits, the costliest first. Their times add up to those of the waits.
    pub causes: Vec<Cause>,
    /// `None` without single messages.
    pub critical_path: Option<CriticalPath>,
    /// `None` without single messages.
    pub volumes: Option<Volumes>,
    /// Sends and receives whose other side is not in the traces.
    pub unmatched: u64,
    /// Messages that arrived before they were sent, by more than the clocks' uncertainty.
    pub arrived_early: u64,
    /// How far a rank's corrected clock can be from rank 0's.
    pub clock_uncertainty_ns: i64,
}

/// One rank's time from the end of `MPI_Init` to the start of `MPI_Finalize`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct RankTime {
    /// The rank.
    #[serde(serialize_with = "number")]
    pub rank: RankId,
    /// The length of that period.
    pub run_ns: i64,
    /// The part spent in MPI, by the thread that spent most there.
    pub mpi_ns: i64,
    /// The period itself. Where a call is lacking, the rank's first or last event stands in.
    #[serde(skip)]
    pub period: Range<i64>,
    /// Whether its `MPI_Init` was recorded.
    #[serde(skip)]
    pub has_init: bool,
    /// Whether it got as far as `MPI_Finalize`.
    #[serde(skip)]
    pub has_finalize: bool,
}

impl RankTime {
    /// The part of the period that is not spent in MPI.
    pub fn outside_ns(&self) -> i64 {
        self.run_ns - self.mpi_ns
    }
}

/// The time in MPI calls other than `MPI_Init` and `MPI_Finalize`, summed over ranks and threads.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Split {
    /// The waits of each kind that has any.
    pub waits: Vec<(WaitKind, i64)>,
    /// The time that calls took once all their partners were there.
    pub transfer_ns: i64,
    /// The rest: calls that record no partner, or whose partner is not known.
    pub unexplained_ns: i64,
    /// The routine with the largest part of that rest, and that part.
    pub most_unexplained: Option<(String, i64)>,
}

impl Split {
    /// The waits of all kinds.
    pub fn wait_ns(&self) -> i64 {
        let waits = self.waits.iter();
        waits.fold(0, |sum, (_, ns)| sum.saturating_add(*ns))
    }

    /// All the parts together.
    pub fn total_ns(&self) -> i64 {
        let rest = self.transfer_ns.saturating_add(self.unexplained_ns);
        rest.saturating_add(self.wait_ns())
    }
}

/// The work of one rank in one region, for which others waited, directly or through further ranks.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Cause {
    /// The rank.
    #[serde(serialize_with = "number")]
    pub rank: RankId,
    /// The innermost region, or `None` for work outside all of them.
    pub region: Option<String>,
    /// How long others waited, summed over ranks and threads.
    pub wait_ns: i64,
    /// The part of that in which they waited for this rank itself.
    pub direct_ns: i64,
    /// The functions in which it spent longer than those who waited.
    pub estimated_functions: Vec<FunctionPart>,
}

/// A function's part of the CPU time that was sampled.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FunctionPart {
    /// Its name.
    pub name: String,
    /// From 0 to 1.
    pub part: f64,
}

/// The chain of work that never waits, from `MPI_Init` to the last rank's `MPI_Finalize`. Only
/// work that is on it makes the run longer.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct CriticalPath {
    /// Its length, which is the sum over its regions.
    pub length_ns: i64,
    /// The longest first.
    pub regions: Vec<CriticalRegion>,
}

/// The own time of one region on the critical path.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CriticalRegion {
    /// `None` for the time outside all regions.
    pub region: Option<String>,
    /// On whichever ranks the path runs.
    pub path_ns: i64,
    /// The rank that has the largest part of that.
    #[serde(serialize_with = "number")]
    pub rank: RankId,
    /// That part.
    pub rank_ns: i64,
    /// The functions that have the most of it.
    pub estimated_functions: Vec<FunctionPart>,
}

/// The data that the shown ranks moved.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Volumes {
    /// The largest first.
    pub rows: Vec<Volume>,
    /// The classes of size that have a message, the smallest first.
    pub sizes: Vec<SizeClass>,
}

impl Volumes {
    /// The bytes of one kind.
    pub fn bytes(&self, kind: VolumeKind) -> u64 {
        let rows = self.rows.iter().filter(|row| row.kind == kind);
        rows.fold(0, |sum, row| sum.saturating_add(row.bytes))
    }
}

/// The data of one kind that the calls along one path moved on one communicator.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Volume {
    /// How it was moved.
    pub kind: VolumeKind,
    /// Region names, outermost first. The last is the MPI routine.
    pub path: Vec<String>,
    /// The same path, as a node of the profile.
    #[serde(skip)]
    pub node: NodeId,
    /// Its name or else a number, and its ranks. `None` for any of very many.
    pub communicator: Option<String>,
    /// The number of messages or operations, summed over the ranks.
    pub count: u64,
    /// What the ranks sent, contributed, read or wrote.
    pub bytes: u64,
}

/// A way to move data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum VolumeKind {
    /// Sends.
    PointToPoint,
    /// What a rank contributes to a collective operation.
    Collective,
    /// Puts, gets and accumulations.
    OneSided,
    /// Reads and writes.
    File,
}

impl VolumeKind {
    /// In order of their numbers.
    pub const ALL: [Self; 4] = [
        Self::PointToPoint,
        Self::Collective,
        Self::OneSided,
        Self::File,
    ];

    /// Its name for people.
    pub fn label(self) -> &'static str {
        ["point-to-point", "collective", "one-sided", "file"][self as usize]
    }
}

/// The messages and operations whose sizes are within a factor of four.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct SizeClass {
    /// How they were moved.
    pub kind: VolumeKind,
    /// The least size of the class: 0, or a power of four.
    pub from_bytes: u64,
    /// The least size of the next.
    pub below_bytes: u64,
    /// How many there were.
    pub count: u64,
    /// Their total size.
    pub bytes: u64,
}

/// All that one rank sent to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Traffic {
    /// The sender.
    #[serde(serialize_with = "number")]
    pub from: RankId,
    /// The receiver.
    #[serde(serialize_with = "number")]
    pub to: RankId,
    /// The number of messages.
    pub count: u64,
    /// Their total size.
    pub bytes: u64,
}

/// The time that the calls along one path lost for one reason.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Wait {
    /// The reason.
    pub kind: WaitKind,
    /// Region names, outermost first. The last is the MPI routine.
    pub path: Vec<String>,
    /// The same path, as a node of the profile.
    #[serde(skip)]
    pub node: NodeId,
    /// How many calls waited, on all ranks.
    pub calls: u64,
    /// How long they waited, summed over ranks and threads.
    pub wait_ns: i64,
    /// The same as the time of a row, so that it fits in the row of its call.
    pub row_wait_ns: i64,
    /// That as a share of the run.
    pub share: f64,
    /// The team of threads whose time that is.
    #[serde(skip)]
    pub team: usize,
    /// The rank that caused the largest part of `wait_ns`.
    #[serde(serialize_with = "number")]
    pub caused_by: RankId,
    /// That part.
    pub caused_ns: i64,
    /// The rank whose work is behind the largest part, if those in between were waiting too.
    #[serde(serialize_with = "number")]
    pub root_rank: RankId,
    /// That part.
    pub root_ns: i64,
}

impl Wait {
    /// The part that [`caused_by`](Self::caused_by) caused, from 0 to 1.
    pub fn caused_part(&self) -> f64 {
        ratio(self.caused_ns as f64, self.wait_ns as f64).unwrap_or(0.0)
    }

    /// The part that goes back to [`root_rank`](Self::root_rank), from 0 to 1.
    pub fn root_part(&self) -> f64 {
        ratio(self.root_ns as f64, self.wait_ns as f64).unwrap_or(0.0)
    }
}

/// Why a call waited.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum WaitKind {
    /// The message had not been sent yet.
    LateSender,
    /// Another rank had not entered the collective operation yet.
    Collective,
    /// The data could not leave until a receiver was ready.
    LateReceiver,
    /// A lower rank had not entered the scan yet.
    Scan,
    /// A neighbour had not entered the neighbourhood collective yet.
    Neighbourhood,
}

impl WaitKind {
    /// In order of their numbers.
    pub const ALL: [Self; 5] = [
        Self::LateSender,
        Self::Collective,
        Self::LateReceiver,
        Self::Scan,
        Self::Neighbourhood,
    ];

    /// Its name for people.
    pub fn label(self) -> &'static str {
        match self {
            Self::LateSender => "late sender",
            Self::Collective => "collective",
            Self::LateReceiver => "late receiver",
            Self::Scan => "scan",
            Self::Neighbourhood => "neighbourhood",
        }
    }
}

/// The efficiencies of the POP methodology, each from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Efficiency {
    /// The mean time outside MPI over the largest.
    pub load_balance: f64,
    /// The largest time outside MPI over the run time.
    pub communication: f64,
    /// The product of the other two.
    pub parallel: f64,
}

impl Efficiency {
    pub(crate) fn new(load_balance: f64, communication: f64) -> Self {
        Self {
            load_balance,
            communication,
            parallel: load_balance * communication,
        }
    }
}

/// A message whose two sides were found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Transfer {
    /// The call that sent it, or began to.
    pub send: Endpoint,
    /// The call in which it was received: `MPI_Wait`, say, rather than `MPI_Irecv`.
    pub receive: Endpoint,
    /// Its tag.
    pub tag: i32,
    /// Its size.
    pub bytes: u64,
}

/// The MPI call at one end of a [`Transfer`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Endpoint {
    /// The world rank.
    pub rank: RankId,
    /// Index into that rank's threads.
    pub thread: ThreadId,
    /// When the call began, on the run's common clock.
    pub start: i64,
    /// When it ended.
    pub end: i64,
}

impl MpiUse {
    /// The part of the shown ranks' time that was spent in MPI, from 0 to 1.
    pub fn share(&self) -> f64 {
        let sum = |of: fn(&RankTime) -> i64| self.ranks.iter().map(|rank| of(rank) as f64).sum();
        ratio(sum(|rank| rank.mpi_ns), sum(|rank| rank.run_ns)).unwrap_or(0.0)
    }

    /// The mean rank's part of a sum over the shown ranks.
    pub fn per_rank_ns(&self, sum_ns: i64) -> i64 {
        (sum_ns as f64 / self.ranks.len() as f64).round_ties_even() as i64
    }

    /// Whether several threads of a rank spent time in MPI, so that [`split`](Self::split), which
    /// adds them up, holds noticeably more than the ranks' own times.
    pub fn adds_threads(&self) -> bool {
        let busiest: f64 = self.ranks.iter().map(|rank| rank.mpi_ns as f64).sum();
        self.split.total_ns() as f64 > 1.01 * busiest
    }

    /// Whether some ranks were analysed and are not shown.
    pub fn hides_ranks(&self) -> bool {
        self.job.len() > self.ranks.len()
    }

    /// How well the ranks were kept busy: all of them, whichever are shown.
    pub fn efficiency(&self) -> Efficiency {
        let useful = || self.job.iter().map(|rank| rank.outside_ns() as f64);
        let most = useful().fold(0.0, f64::max);
        let run = self.job.iter().map(|rank| rank.run_ns).max().unwrap_or(0);
        let load_balance = ratio(useful().sum(), most * self.job.len() as f64).unwrap_or(1.0);
        let communication = ratio(most, run as f64).unwrap_or(1.0);
        Efficiency::new(load_balance, communication)
    }
}

fn ratio(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole)
}

fn number<S: Serializer>(rank: &RankId, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_u32(rank.0)
}
