/* Collective operations: who waits for whom, and how many bytes this rank contributes.
 *
 * An argument that the standard says is ignored, away from the root or with MPI_IN_PLACE, can be
 * anything at all, so it must not be looked at. */

#include "hooks.h"
#include "tracker.h"

static int own_rank(MPI_Comm comm) {
    int rank = 0;
    PMPI_Comm_rank(comm, &rank);
    return rank;
}

static int local_size(MPI_Comm comm) {
    int size = 0;
    PMPI_Comm_size(comm, &size);
    return size;
}

static bool is_inter(MPI_Comm comm) {
    int inter = 0;
    PMPI_Comm_test_inter(comm, &inter);
    return inter;
}

/* How many ranks data can be sent to. */
static int peers(MPI_Comm comm) {
    if (!is_inter(comm)) return local_size(comm);
    int size = 0;
    PMPI_Comm_remote_size(comm, &size);
    return size;
}

static int neighbors(MPI_Comm comm) {
    int topology = MPI_UNDEFINED, count = 0, sources, weighted;
    PMPI_Topo_test(comm, &topology);
    if (topology == MPI_CART) {
        PMPI_Cartdim_get(comm, &count);
        count *= 2;
    } else if (topology == MPI_GRAPH) {
        PMPI_Graph_neighbors_count(comm, own_rank(comm), &count);
    } else if (topology == MPI_DIST_GRAPH) {
        PMPI_Dist_graph_neighbors_count(comm, &sources, &count, &weighted);
    }
    return count;
}

static bool is_root(int root, MPI_Comm comm) {
    return root == MPI_ROOT || (root == own_rank(comm) && !is_inter(comm));
}

static bool in_place(const struct call *call, const void *buffer) {
    return buffer == scope_mpi_constants[call->binding].in_place;
}

static MPI_Count count_at(const struct call *call, const void *counts, int index) {
    return call->large ? ((const MPI_Count *)counts)[index] : int_at(call, counts, index);
}

static uint64_t sum_of_one_type(const struct call *call, int length, const void *counts,
                                MPI_Datatype type) {
    MPI_Count count = 0;
    for (int i = 0; i < length; i++) count += count_at(call, counts, i);
    return scope_mpi_bytes(count, type);
}

static uint64_t sum_of_many_types(const struct call *call, int length, const void *counts,
                                  const void *types) {
    uint64_t bytes = 0;
    for (int i = 0; i < length; i++) {
        MPI_Datatype type = call->binding == BINDING_C
                                ? ((const MPI_Datatype *)types)[i]
                                : PMPI_Type_f2c(((const MPI_Fint *)types)[i]);
        bytes += scope_mpi_bytes(count_at(call, counts, i), type);
    }
    return bytes;
}

static void record(struct call *call, MPI_Comm comm, int root, enum role role, uint64_t bytes) {
    struct envelope envelope = {root < 0 ? -1 : root, role, bytes};
    scope_mpi_collective(call->mode, call->request, KEY(comm), envelope);
}

static void among_all(struct call *call, MPI_Comm comm, uint64_t bytes) {
    record(call, comm, -1, ROLE_BOTH, bytes);
}

/* In an intercommunicator, the root's own group stands by with a root of MPI_PROC_NULL. */
static void from_root(struct call *call, MPI_Comm comm, int root, bool sends, uint64_t bytes) {
    enum role others = root == MPI_PROC_NULL ? ROLE_NONE : ROLE_WAITS;
    record(call, comm, root, sends ? ROLE_AWAITED : others, bytes);
}

static void to_root(struct call *call, MPI_Comm comm, int root, MPI_Count count,
                    MPI_Datatype type) {
    enum role others = root == MPI_PROC_NULL ? ROLE_NONE : ROLE_AWAITED;
    uint64_t bytes = root < 0 ? 0 : scope_mpi_bytes(count, type);
    record(call, comm, root, is_root(root, comm) ? ROLE_WAITS : others, bytes);
}

HOOK(barrier, MPI_Comm comm) { among_all(call, comm, 0); }

HOOK(broadcast, MPI_Count count, MPI_Datatype type, int root, MPI_Comm comm) {
    bool sends = is_root(root, comm);
    from_root(call, comm, root, sends, sends ? scope_mpi_bytes(count, type) : 0);
}

HOOK(scatter, MPI_Count count, MPI_Datatype type, int root, MPI_Comm comm) {
    bool sends = is_root(root, comm);
    from_root(call, comm, root, sends, sends ? scope_mpi_bytes(count * peers(comm), type) : 0);
}

HOOK(scatterv, const void *counts, MPI_Datatype type, int root, MPI_Comm comm) {
    bool sends = is_root(root, comm);
    uint64_t bytes = sends ? sum_of_one_type(call, peers(comm), counts, type) : 0;
    from_root(call, comm, root, sends, bytes);
}

HOOK(reduce, MPI_Count count, MPI_Datatype type, int root, MPI_Comm comm) {
    to_root(call, comm, root, count, type);
}

HOOK(gather, const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, MPI_Count recvcount,
     MPI_Datatype recvtype, int root, MPI_Comm comm) {
    bool kept = in_place(call, sendbuf);
    to_root(call, comm, root, kept ? recvcount : sendcount, kept ? recvtype : sendtype);
}

HOOK(gatherv, const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
     const void *recvcounts, MPI_Datatype recvtype, int root, MPI_Comm comm) {
    bool kept = root >= 0 && in_place(call, sendbuf);
    MPI_Count count = kept ? count_at(call, recvcounts, root) : sendcount;
    to_root(call, comm, root, count, kept ? recvtype : sendtype);
}

HOOK(allreduce, MPI_Count count, MPI_Datatype type, MPI_Comm comm) {
    among_all(call, comm, scope_mpi_bytes(count, type));
}

HOOK(reduce_scatter, const void *counts, MPI_Datatype type, MPI_Comm comm) {
    among_all(call, comm, sum_of_one_type(call, local_size(comm), counts, type));
}

HOOK(reduce_scatter_block, MPI_Count count, MPI_Datatype type, MPI_Comm comm) {
    among_all(call, comm, scope_mpi_bytes(count * local_size(comm), type));
}

HOOK(allgather, const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
     MPI_Count recvcount, MPI_Datatype recvtype, MPI_Comm comm) {
    bool kept = in_place(call, sendbuf);
    scope_mpi_on_allreduce(call, kept ? recvcount : sendcount, kept ? recvtype : sendtype, comm);
}

HOOK(allgatherv, const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
     const void *recvcounts, MPI_Datatype recvtype, MPI_Comm comm) {
    bool kept = in_place(call, sendbuf);
    MPI_Count count = kept ? count_at(call, recvcounts, own_rank(comm)) : sendcount;
    scope_mpi_on_allreduce(call, count, kept ? recvtype : sendtype, comm);
}

HOOK(alltoall, const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, MPI_Count recvcount,
     MPI_Datatype recvtype, MPI_Comm comm) {
    bool kept = in_place(call, sendbuf);
    MPI_Count count = (kept ? recvcount : sendcount) * peers(comm);
    scope_mpi_on_allreduce(call, count, kept ? recvtype : sendtype, comm);
}

HOOK(alltoallv, const void *sendbuf, const void *sendcounts, MPI_Datatype sendtype,
     const void *recvcounts, MPI_Datatype recvtype, MPI_Comm comm) {
    bool kept = in_place(call, sendbuf);
    const void *counts = kept ? recvcounts : sendcounts;
    among_all(call, comm, sum_of_one_type(call, peers(comm), counts, kept ? recvtype : sendtype));
}

HOOK(alltoallw, const void *sendbuf, const void *sendcounts, const void *sendtypes,
     const void *recvcounts, const void *recvtypes, MPI_Comm comm) {
    bool kept = in_place(call, sendbuf);
    const void *counts = kept ? recvcounts : sendcounts, *types = kept ? recvtypes : sendtypes;
    among_all(call, comm, sum_of_many_types(call, peers(comm), counts, types));
}

HOOK(scan, MPI_Count count, MPI_Datatype type, MPI_Comm comm) {
    record(call, comm, own_rank(comm), ROLE_PREFIX, scope_mpi_bytes(count, type));
}

HOOK(neighbor_allgather, MPI_Count count, MPI_Datatype type, MPI_Comm comm) {
    record(call, comm, -1, ROLE_NEIGHBOR, scope_mpi_bytes(count, type));
}

HOOK(neighbor_alltoall, MPI_Count count, MPI_Datatype type, MPI_Comm comm) {
    scope_mpi_on_neighbor_allgather(call, count * neighbors(comm), type, comm);
}

HOOK(neighbor_alltoallv, const void *counts, MPI_Datatype type, MPI_Comm comm) {
    record(call, comm, -1, ROLE_NEIGHBOR, sum_of_one_type(call, neighbors(comm), counts, type));
}

HOOK(neighbor_alltoallw, const void *counts, const void *types, MPI_Comm comm) {
    record(call, comm, -1, ROLE_NEIGHBOR, sum_of_many_types(call, neighbors(comm), counts, types));
}
