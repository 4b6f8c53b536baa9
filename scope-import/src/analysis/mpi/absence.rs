//! The times that a thread spends out of MPI, in which the library cannot take its messages.

/// Only absences that get ever shorter add up to so many.
const MOST_KEPT: usize = 64;

/// The time between two MPI calls of a thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Absence {
    pub from: i64,
    pub until: i64,
}

impl Absence {
    /// Calls that follow each other at once are closer than this.
    const LONG_NS: i64 = 100_000;

    pub(super) fn after(self, time: i64) -> Self {
        let from = self.from.max(time);
        Self { from, ..self }
    }

    pub(super) fn ns(self) -> i64 {
        self.until.saturating_sub(self.from)
    }

    pub(super) fn is_long(self) -> bool {
        self.ns() > Self::LONG_NS
    }
}

/// The long absences that no later one has outlasted, the oldest and longest first.
#[derive(Default)]
pub(super) struct Absences(Vec<Absence>);

impl Absences {
    pub(super) fn add(&mut self, absence: Absence) {
        if absence.is_long() {
            let longer = self.0.partition_point(|it| it.ns() > absence.ns());
            self.0.truncate(longer.min(MOST_KEPT));
            self.0.push(absence);
        }
    }

    pub(super) fn longest_since(&self, time: i64) -> Option<Absence> {
        self.0.iter().copied().find(|it| it.until > time)
    }
}
