//! The programs of `examples/mpi`, on 4 ranks.

use scope_tests::{Run, root};

use crate::harness::{HOST, Job, alone, assert_all_matched, on_each_mpi, paths, traffic};

on_each_mpi!(
    the_halo_exchange_is_traced_unmodified,
    a_rust_host_has_its_kernels_mpi_calls_in_its_tree,
);

fn ring(count: u64) -> Vec<[u64; 4]> {
    let pairs = [
        (0, 1),
        (0, 3),
        (1, 0),
        (1, 2),
        (2, 1),
        (2, 3),
        (3, 0),
        (3, 2),
    ];
    pairs.map(|(from, to)| [from, to, count, 8 * count]).into()
}

fn the_halo_exchange_is_traced_unmodified(job: Job) {
    job.compiler(root().join("examples/mpi/halo.f90"))
        .arg("-O1")
        .succeeds();
    let report = job.trace(4);
    assert_all_matched(&report);
    assert_eq!(traffic(&report), ring(20));
}

fn a_rust_host_has_its_kernels_mpi_calls_in_its_tree(job: Job) {
    let host = job.mpi.wrappers().join(HOST);
    let printed = alone(|| job.launcher(4).arg(host).succeeds());
    assert_eq!(printed.stdout, "largest eigenvalue: 3.0000\n");

    let report = job.inspect("traces");
    assert_all_matched(&report);
    assert_eq!(traffic(&report), ring(10));
    let paths = paths(&report);
    for path in ["halo > MPI_Sendrecv", "MPI_Allreduce"] {
        assert!(
            paths.contains(&format!("mpi_rust_host::iterate > {path}")),
            "{paths:?}"
        );
    }
}
