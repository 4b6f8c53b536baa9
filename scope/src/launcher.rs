//! What the job's launcher says about this process.

use std::env;

/// The rank that the job's launcher gave this process.
pub(crate) fn rank() -> Option<u32> {
    let rank = |name| {
        env::var(name)
            .ok()?
            .trim()
            .parse::<i32>()
            .ok()?
            .try_into()
            .ok()
    };
    [
        "OMPI_COMM_WORLD_RANK",
        "PMIX_RANK",
        "PMI_RANK",
        "SLURM_PROCID",
    ]
    .into_iter()
    .find_map(rank)
}

/// Whether the job has other processes.
pub(crate) fn has_others() -> bool {
    let is_several = |name| env::var(name).is_ok_and(|size| size.parse().is_ok_and(|n: u32| n > 1));
    ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"]
        .into_iter()
        .any(is_several)
}
