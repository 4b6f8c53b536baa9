//! What a process had of its machine.

use crate::wire::wire_struct;

/// What the kernel says of a process as a whole. Its threads' times are [side data](crate::side).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// The CPUs that any of its threads was allowed to run on, in order.
    pub cpus: Vec<u32>,
    /// How many whole CPUs its control group may keep busy, if those are fewer.
    pub cpu_quota: Option<u32>,
    /// The most memory that it had resident since it began, unless it was killed before it said.
    pub peak_memory_bytes: Option<u64>,
    /// Whether the kernel tells how long a thread waited for a CPU. If not, those times are 0.
    pub has_queue_times: bool,
}
wire_struct!(Usage: cpus, cpu_quota, peak_memory_bytes, has_queue_times);
