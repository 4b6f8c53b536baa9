/* Rank 1's error handler leaves an MPI call without returning, as a C++ exception does. */

#include <mpi.h>
#include <setjmp.h>
#include <stddef.h>

static jmp_buf recovered;

static void escape(MPI_Comm *comm, int *code, ...) {
    (void)comm, (void)code;
    longjmp(recovered, 1);
}

int main(void) {
    static int rank;
    MPI_Errhandler handler;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_create_errhandler(escape, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    if (!setjmp(recovered)) {
        if (rank == 1) MPI_Send(&rank, 1, MPI_INT, 99, 0, MPI_COMM_WORLD);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
