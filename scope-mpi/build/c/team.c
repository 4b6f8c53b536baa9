/* The wrappers' own messages, on a communicator that the program never sees. */

#include "call.h"

static MPI_Comm team;

/* Errors of the name service go to the handler of one of these, which is fatal by default. */
static int without_handlers(int (*request)(const char *, char *), const char *name, char *value) {
    const MPI_Comm comms[] = {MPI_COMM_WORLD, MPI_COMM_SELF};
    MPI_Errhandler handlers[2];
    for (int i = 0; i < 2; i++) {
        PMPI_Comm_get_errhandler(comms[i], &handlers[i]);
        PMPI_Comm_set_errhandler(comms[i], MPI_ERRORS_RETURN);
    }
    const int code = request(name, value);
    for (int i = 0; i < 2; i++) {
        PMPI_Comm_set_errhandler(comms[i], handlers[i]);
        PMPI_Errhandler_free(&handlers[i]);
    }
    return code;
}

static int publish(const char *name, char *value) { return PMPI_Publish_name(name, MPI_INFO_NULL, value); }

static int look_up(const char *name, char *value) { return PMPI_Lookup_name(name, MPI_INFO_NULL, value); }

/* Each name stands for one letter. */
HIDDEN bool scope_mpi_team_publish(const char *name, char letter) {
    char value[MPI_MAX_PORT_NAME + 1] = {letter};
    return without_handlers(publish, name, value) == MPI_SUCCESS;
}

/* 0 if nobody has published it yet. */
HIDDEN char scope_mpi_team_look_up(const char *name) {
    char value[MPI_MAX_PORT_NAME + 1] = "";
    return without_handlers(look_up, name, value) == MPI_SUCCESS ? value[0] : 0;
}

HIDDEN bool scope_mpi_team_was_spawned(void) {
    MPI_Comm parent = MPI_COMM_NULL;
    PMPI_Comm_get_parent(&parent);
    return parent != MPI_COMM_NULL;
}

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
