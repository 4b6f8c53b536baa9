/* The wrappers' own messages, on a communicator that the program never sees. */

#include "call.h"

static MPI_Comm team;

/* Unlike MPI_Comm_dup, a split runs none of the program's attribute callbacks. */
HIDDEN void scope_mpi_team_form(void) { PMPI_Comm_split(MPI_COMM_WORLD, 0, 0, &team); }

HIDDEN void scope_mpi_team_free(void) { PMPI_Comm_free(&team); }

HIDDEN bool scope_mpi_team_all(bool own) {
    int mine = own, all = 0;
    PMPI_Allreduce(&mine, &all, 1, MPI_INT, MPI_MIN, team);
    return all;
}

HIDDEN void scope_mpi_team_send(int64_t value, int to) { PMPI_Send(&value, 1, MPI_INT64_T, to, 0, team); }

HIDDEN int64_t scope_mpi_team_receive(int from) {
    int64_t value = 0;
    PMPI_Recv(&value, 1, MPI_INT64_T, from, 0, team, MPI_STATUS_IGNORE);
    return value;
}

HIDDEN void scope_mpi_team_allgather(int64_t own, int64_t *all) {
    PMPI_Allgather(&own, 1, MPI_INT64_T, all, 1, MPI_INT64_T, team);
}

HIDDEN void scope_mpi_team_broadcast(int64_t *values, int count) {
    PMPI_Bcast(values, count, MPI_INT64_T, 0, team);
}

HIDDEN void scope_mpi_team_gather(const void *own, int size, void *all, const int *sizes,
                                  const int *offsets) {
    PMPI_Gatherv(own, size, MPI_BYTE, all, sizes, offsets, MPI_BYTE, 0, team);
}
