//! Which regions are MPI's.

use rustc_hash::FxHashMap;
use scope_trace::RegionInfo;
use scope_trace::ids::RegionId;
use scope_trace::openmp::Construct;

use crate::run::Run;

/// Time in such a region is mostly spent waiting for another rank, so it is an effect and no cause.
/// That goes for a region that the program itself put around its MPI calls, too.
pub(crate) fn is_mpi(name: &str) -> bool {
    name.get(..4)
        .is_some_and(|start| start.eq_ignore_ascii_case("mpi_"))
}

/// Whether it starts or stops MPI, which costs the same however much work a run does.
pub(crate) fn is_setup(name: &str) -> bool {
    is_mpi(name) && matches!(Routine::named(name), Routine::Init | Routine::Finalize)
}

/// What to call the time in which no region is open. To someone who marked none, it is all the work.
pub(crate) fn outside(run: &Run) -> &'static str {
    match run.regions().iter().all(|it| Routine::of(it).is_some()) {
        true => "outside MPI",
        false => "outside any region",
    }
}

/// By region, what its own time counts as when a wait is explained. A thread that has forked an
/// OpenMP team spends that time waiting for the others' shares, so it goes with its own share.
pub(super) fn activities(run: &Run) -> Vec<RegionId> {
    let place = |region, wanted| {
        let (construct, place) = Construct::of(run.name_of(region))?;
        (construct == wanted).then_some(place)
    };
    let shares = (run.region_ids()).filter_map(|it| Some((place(it, Construct::Work)?, it)));
    let shares = FxHashMap::from_iter(shares);
    let share = |region| shares.get(place(region, Construct::Parallel)?).copied();
    Vec::from_iter(run.region_ids().map(|it| share(it).unwrap_or(it)))
}

/// What the calls of an MPI routine do with their messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Routine {
    Init,
    Finalize,
    /// They begin an operation, and return whatever the other ranks do.
    Posts,
    /// They end operations that an earlier call began.
    Completes,
    /// They end such operations, or find a message, if that takes no waiting.
    Polls,
    /// They move a message that a matching probe has already received.
    Fetches,
    /// They begin an operation and wait for its end, or they have none.
    Blocks,
}

impl Routine {
    /// `None` unless the wrappers made the region: it is from no line of source, and has the
    /// capitals of `MPI_Send`.
    pub(super) fn of(region: &RegionInfo) -> Option<Self> {
        let letters = region.name.bytes().enumerate();
        let capitals = letters.filter(|(_, letter)| letter.is_ascii_uppercase());
        let is_ours = is_mpi(&region.name)
            && region.locations.is_empty()
            && capitals.map(|(at, _)| at).eq([0, 1, 2, 4]);
        is_ours.then(|| Self::named(&region.name))
    }

    pub(super) fn ends_earlier_operations(self) -> bool {
        matches!(self, Self::Completes | Self::Polls)
    }

    fn named(name: &str) -> Self {
        let name = name[4..].trim_end_matches(" (open)");
        let begins = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
        match name {
            "Init" | "Init_thread" => Self::Init,
            "Finalize" => Self::Finalize,
            "Iprobe" | "Improbe" | "Request_get_status" => Self::Polls,
            _ if begins(&["Test"]) => Self::Polls,
            _ if begins(&["Wait"]) => Self::Completes,
            _ if begins(&["Mrecv", "Imrecv"]) => Self::Fetches,
            _ if begins(&["Intercomm"]) => Self::Blocks,
            _ if begins(&["I", "Start", "Bsend", "Comm_idup"]) => Self::Posts,
            _ => Self::Blocks,
        }
    }
}
