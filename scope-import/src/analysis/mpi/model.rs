//! What the analysis finds, as plain data. Ranks are world ranks, and times are nanoseconds.

use scope_trace::ids::{NodeId, RankId, ThreadId};
use serde::{Serialize, Serializer};

/// How a run used MPI.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MpiUse {
    /// Each rank's time, in order of rank.
    pub ranks: Vec<RankTime>,
    /// Point-to-point traffic, ordered by sender and then receiver.
    pub traffic: Vec<Traffic>,
    /// Time lost to ranks that came late, the largest loss first.
    pub waits: Vec<Wait>,
    /// All the waits together, as a share of the run.
    pub wait_share: f64,
    /// Sends and receives whose other side is not in the traces.
    pub unmatched: u64,
    /// Messages that arrived before they were sent, by more than the clocks' uncertainty.
    pub arrived_early: u64,
    /// How far a rank's corrected clock can be from rank 0's.
    pub clock_uncertainty_ns: i64,
}

/// One rank's time from the end of `MPI_Init` to the start of `MPI_Finalize`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct RankTime {
    /// The rank.
    #[serde(serialize_with = "number")]
    pub rank: RankId,
    /// The length of that period.
    pub run_ns: i64,
    /// The part spent in MPI, by the thread that spent most there.
    pub mpi_ns: i64,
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
}

impl Wait {
    /// The part that [`caused_by`](Self::caused_by) caused, from 0 to 1.
    pub fn caused_part(&self) -> f64 {
        ratio(self.caused_ns as f64, self.wait_ns as f64).unwrap_or(0.0)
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
    /// The part of all ranks' time that was spent in MPI, from 0 to 1.
    pub fn share(&self) -> f64 {
        let sum = |of: fn(&RankTime) -> i64| self.ranks.iter().map(|rank| of(rank) as f64).sum();
        ratio(sum(|rank| rank.mpi_ns), sum(|rank| rank.run_ns)).unwrap_or(0.0)
    }

    /// How well the ranks were kept busy.
    pub fn efficiency(&self) -> Efficiency {
        let useful = || self.ranks.iter().map(|r| (r.run_ns - r.mpi_ns) as f64);
        let most = useful().fold(0.0, f64::max);
        let run = self.ranks.iter().map(|rank| rank.run_ns).max().unwrap_or(0);
        let load_balance = ratio(useful().sum(), most * self.ranks.len() as f64).unwrap_or(1.0);
        let communication = ratio(most, run as f64).unwrap_or(1.0);
        Efficiency {
            load_balance,
            communication,
            parallel: load_balance * communication,
        }
    }
}

fn ratio(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole)
}

fn number<S: Serializer>(rank: &RankId, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_u32(rank.0)
}
