/* Finalises MPI in an exit handler that is older than MPI_Init. */

#include <mpi.h>
#include <stdlib.h>

static void finish(void) {
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
}

int main(int argc, char **argv) {
    atexit(finish);
    return MPI_Init(&argc, &argv);
}
