//! The names of the regions that stand for OpenMP's constructs.

/// What such a region times.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Construct {
    /// A parallel region from fork to join, on the thread that forks.
    Parallel,
    /// One thread's share of it, up to the closing barrier.
    Work,
    /// A task.
    Task,
    /// The wait at a barrier inside a parallel region.
    Barrier,
    /// The wait for tasks to end.
    TaskWait,
}

const PLACE: &str = "{function}:{line}";

impl Construct {
    const ALL: [Self; 5] = [
        Self::Parallel,
        Self::Work,
        Self::Task,
        Self::Barrier,
        Self::TaskWait,
    ];

    /// Its region's name, with the place still to be filled in.
    pub const fn pattern(self) -> &'static str {
        match self {
            Self::Parallel => "omp parallel {function}:{line}",
            Self::Work => "omp work {function}:{line}",
            Self::Task => "omp task {function}:{line}",
            Self::Barrier => "[{function}:{line} barrier wait]",
            Self::TaskWait => "[{function}:{line} task wait]",
        }
    }

    /// Its region's name at `place`.
    pub fn name(self, place: &str) -> String {
        self.pattern().replace(PLACE, place)
    }

    /// What the region of this name stands for, and its place, such as `solver::sweep:12`.
    pub fn of(name: &str) -> Option<(Self, &str)> {
        Self::ALL.into_iter().find_map(|construct| {
            let (before, after) = construct.pattern().split_once(PLACE)?;
            let place = name.strip_prefix(before)?.strip_suffix(after)?;
            place.contains(':').then_some((construct, place))
        })
    }

    /// Whether its own time is spent waiting for other threads.
    pub fn is_wait(self) -> bool {
        matches!(self, Self::Barrier | Self::TaskWait)
    }
}
