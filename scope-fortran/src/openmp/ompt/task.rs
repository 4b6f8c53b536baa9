//! A task's state, packed into the one word that the runtime keeps for us with it.

use scope::Region;

use super::super::member::{self, Interrupted};

/// It is all zero for a task that is not recorded.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Task {
    /// The id of its region, with the flags below.
    region: u32,
    /// The id of the wait that it interrupted, plus 1.
    wait: u32,
}

impl Task {
    const RECORDED: u32 = 1 << 31;
    const RUNNING: u32 = 1 << 30;
    const INSIDE_TASK: u32 = 1 << 29;

    pub(super) fn of(region: Region) -> Self {
        Self {
            region: region.id() | Self::RECORDED,
            wait: 0,
        }
    }

    pub(super) fn begin(&mut self) {
        let Interrupted { wait, was_in_task } =
            member::begin_task(Region::from_id(self.region & !Self::RECORDED));
        self.wait = wait.map_or(0, |wait| wait.id() + 1);
        self.region |= Self::RUNNING | if was_in_task { Self::INSIDE_TASK } else { 0 };
    }

    pub(super) fn end(&mut self) {
        if self.region & Self::RUNNING != 0 {
            member::end_task(Interrupted {
                wait: self.wait.checked_sub(1).map(Region::from_id),
                was_in_task: self.region & Self::INSIDE_TASK != 0,
            });
            self.region &= !(Self::RUNNING | Self::INSIDE_TASK);
        }
    }

    pub(super) fn is_ready(self) -> bool {
        self.region & (Self::RECORDED | Self::RUNNING) == Self::RECORDED
    }
}
