//! The barrier around frames, which must not wait for a rank that will never come.

use scope::internal::{self, warn};

use crate::team::Team;

/// All ranks learn in the same collective operation that it is to be dropped.
pub enum Barrier {
    InForce,
    /// The reason is kept on one rank, until a frame asks for the barrier.
    Dropped(Option<&'static str>),
}

impl Barrier {
    /// Collective. A rank that is switched off, or has a bad setting, begins no frames.
    pub fn agree(team: &Team) -> Self {
        let records = internal::epoch() != 0;
        let wants_it = records && internal::frames::has_barrier();
        let readiness = team.allgather(i64::from(records) + i64::from(wants_it));
        let highest = readiness.iter().max();
        if readiness.iter().min() == highest {
            return Self::InForce;
        }
        let speaker = readiness.iter().position(|rank| Some(rank) == highest);
        let reason = "the ranks differ in whether they record, or in that setting";
        Self::Dropped((speaker == Some(team.rank)).then_some(reason))
    }

    pub fn wait(&mut self, team: &Team) {
        if matches!(self, Self::InForce) && !team.all(true) {
            *self = Self::Dropped(Some(
                "another rank has reached MPI_Finalize with fewer frames",
            ));
        }
        if let Self::Dropped(reason) = self
            && let Some(reason) = reason.take()
        {
            warn(format_args!("frames get no barrier, because {reason}"));
        }
    }

    /// Releases the ranks that wait for this one, or would later.
    pub fn leave(self, team: &Team) {
        if matches!(self, Self::InForce) {
            team.all(false);
        }
    }
}
