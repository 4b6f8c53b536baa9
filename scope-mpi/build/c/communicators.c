/* The birth and death of communicators, and who is in them. */

#include "hooks.h"
#include "tracker.h"

#include <stdlib.h>

/* Making a communicator takes every rank of its parent, as a barrier does. */
HOOK(duplicated, MPI_Comm parent, MPI_Comm comm) {
    scope_mpi_on_barrier(call, parent);
    scope_mpi_duplicate(KEY(parent), KEY(comm));
}

HOOK(derived, MPI_Comm parent, MPI_Comm comm) {
    scope_mpi_on_barrier(call, parent);
    if (comm != MPI_COMM_NULL) scope_mpi_derive(KEY(parent), KEY(comm));
}

HOOK(created, MPI_Comm comm) {
    (void)call;
    if (comm != MPI_COMM_NULL) scope_mpi_create(KEY(comm));
}

HOOK(named, MPI_Comm comm) {
    (void)call;
    char name[MPI_MAX_OBJECT_NAME + 1] = "";
    int length;
    PMPI_Comm_get_name(comm, name, &length);
    scope_mpi_name(KEY(comm), name);
}

HOOK(free_communicator, MPI_Comm comm) {
    (void)call;
    scope_mpi_free_communicator(KEY(comm));
}

/* The size of the communicator's own or remote group; 0 if it has no such group. */
HIDDEN int scope_mpi_group_size(uint64_t key, bool remote) {
    MPI_Comm comm = (MPI_Comm)(uintptr_t)key;
    int inter = 0, size = 0;
    PMPI_Comm_test_inter(comm, &inter);
    if (!remote) PMPI_Comm_size(comm, &size);
    if (remote && inter) PMPI_Comm_remote_size(comm, &size);
    return size;
}

/* Translates `size` ranks of that group to world ranks. Strangers get a negative one. */
HIDDEN void scope_mpi_translate(uint64_t key, bool remote, int size, const int *ranks, int *out) {
    MPI_Comm comm = (MPI_Comm)(uintptr_t)key;
    if (comm == MPI_COMM_WORLD) {
        /* Open MPI would search the whole world for each rank. */
        for (int i = 0; i < size; i++) out[i] = ranks[i];
        return;
    }
    MPI_Group group, world;
    (remote ? PMPI_Comm_remote_group : PMPI_Comm_group)(comm, &group);
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    PMPI_Group_translate_ranks(group, size, ranks, world, out);
    PMPI_Group_free(&world);
    PMPI_Group_free(&group);
}

HIDDEN bool scope_mpi_is_self(uint64_t key) { return key == KEY(MPI_COMM_SELF); }

/* How many neighbours send to this rank in a neighbourhood collective. With room in `ranks` for
 * them all, it also says which. One that is missing, at the edge of a grid, is negative. */
HIDDEN int scope_mpi_sources(uint64_t key, int *ranks) {
    MPI_Comm comm = (MPI_Comm)(uintptr_t)key;
    int topology = MPI_UNDEFINED, count = 0, rank, targets, weighted;
    PMPI_Topo_test(comm, &topology);
    if (topology == MPI_CART) {
        PMPI_Cartdim_get(comm, &count);
        for (int i = 0; ranks && i < count; i++) PMPI_Cart_shift(comm, i, 1, &ranks[2 * i], &ranks[2 * i + 1]);
        return 2 * count;
    }
    if (topology == MPI_GRAPH) {
        PMPI_Comm_rank(comm, &rank);
        PMPI_Graph_neighbors_count(comm, rank, &count);
        if (ranks) PMPI_Graph_neighbors(comm, rank, count, ranks);
    } else if (topology == MPI_DIST_GRAPH) {
        PMPI_Dist_graph_neighbors_count(comm, &count, &targets, &weighted);
        int *rest = ranks ? malloc(sizeof(int) * ((size_t)count + 2 * (size_t)targets + 1)) : NULL;
        if (rest) PMPI_Dist_graph_neighbors(comm, count, ranks, rest, targets, rest + count, rest + count + targets);
        free(rest);
    }
    return count;
}
