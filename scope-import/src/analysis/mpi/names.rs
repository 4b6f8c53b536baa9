//! Which regions are MPI's.

use scope_trace::RegionInfo;

/// Time in such a region is mostly spent waiting for another rank, so it is an effect and no cause.
/// That goes for a region that the program itself put around its MPI calls, too.
pub(crate) fn is_mpi(name: &str) -> bool {
    name.get(..4)
        .is_some_and(|start| start.eq_ignore_ascii_case("mpi_"))
}

/// Whether the wrappers made the region: it is from no line of source, and has the capitals of
/// `MPI_Send`.
pub(super) fn is_routine(
    RegionInfo {
        name, locations, ..
    }: &RegionInfo,
) -> bool {
    let capitals = name
        .bytes()
        .enumerate()
        .filter(|(_, letter)| letter.is_ascii_uppercase());
    is_mpi(name) && locations.is_empty() && capitals.map(|(at, _)| at).eq([0, 1, 2, 4])
}
