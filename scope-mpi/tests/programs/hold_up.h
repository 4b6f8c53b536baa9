/* Plants a delay in a job of 4 ranks. */

#include <mpi.h>
#include <unistd.h>

/* Brings the ranks level, and then makes one of them late. Its delay begins only when all the
 * others have said that they go on, so none of it is lost if they had to wait for a CPU. They say
 * so through PMPI, which is not recorded. */
static void hold_up(int late_rank, int microseconds) {
    enum { GOES_ON = 99 };
    int rank, ranks[4];
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Allgather(&rank, 1, MPI_INT, ranks, 1, MPI_INT, MPI_COMM_WORLD);
    if (rank != late_rank) {
        PMPI_Send(NULL, 0, MPI_INT, late_rank, GOES_ON, MPI_COMM_WORLD);
        return;
    }
    for (int other = 0; other < 3; other++) {
        PMPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, GOES_ON, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    usleep(microseconds);
}
