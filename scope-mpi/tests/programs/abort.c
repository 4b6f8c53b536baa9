/* Rank 1 aborts the job: directly, or with an argument from an error handler. */

#include <mpi.h>

static void give_up(MPI_Comm *comm, int *code, ...) {
    (void)code;
    MPI_Abort(*comm, 7);
}

int main(int argc, char **argv) {
    int rank;
    MPI_Errhandler handler;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_create_errhandler(give_up, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 1 && argc > 1) MPI_Send(&rank, 1, MPI_INT, 77, 0, MPI_COMM_WORLD);
    if (rank == 1) MPI_Abort(MPI_COMM_WORLD, 7);
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
