//! How a recording came to be saved, which says whether it covers the whole of its run.

use crate::wire::wire_enum;

/// The ways for a recording to end, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ended {
    /// The program finished its session.
    Finished,
    /// The process went on, after a flush or while its journal was read.
    Snapshot,
    /// The process exited, or panicked, with its session still active.
    Exit,
    /// It was saved on a signal, or at an exit from a signal's handler.
    Signal,
    /// The process died and left a journal, or it called `MPI_Abort`.
    Killed,
}
wire_enum!(Ended: Finished = 0, Snapshot = 1, Exit = 2, Signal = 3, Killed = 4);

impl Ended {
    /// The word for it in JSON and in a profile's metadata.
    pub fn name(self) -> &'static str {
        match self {
            Self::Finished => "finished",
            Self::Snapshot => "snapshot",
            Self::Exit => "exit",
            Self::Signal => "signal",
            Self::Killed => "killed",
        }
    }

    /// The worst of several. A file that does not say may hide anything, so nothing that it is part
    /// of counts as finished.
    pub fn worst(all: impl IntoIterator<Item = Option<Self>>) -> Option<Self> {
        let badness = |ended: &Option<Self>| (*ended != Some(Self::Finished), *ended);
        all.into_iter().max_by_key(badness).flatten()
    }
}
