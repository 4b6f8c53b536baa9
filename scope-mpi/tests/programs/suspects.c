/* Two pairs of ranks that never finish, although the traces cannot prove it. */

#include <mpi.h>
#include <unistd.h>

int main(int argc, char **argv) {
    int rank, in, found = 0;
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    alarm(120);
    MPI_Irecv(&in, 1, MPI_INT, rank ^ 1, 1, MPI_COMM_WORLD, &requests[0]);
    switch (rank) {
    case 0:
        for (; !found; usleep(100)) MPI_Test(requests, &found, statuses);
        break;
    case 1: MPI_Wait(requests, statuses); break;
    default:
        MPI_Send(&rank, 1, MPI_INT, rank ^ 1, 1, MPI_COMM_WORLD);
        MPI_Issend(&rank, 1, MPI_INT, rank ^ 1, 2, MPI_COMM_WORLD, &requests[1]);
        MPI_Waitall(2, requests, statuses);
    }
    return MPI_Finalize();
}
