/* Rank 0 polls in turn for three messages. The first comes at once, and the last after 0.5 s.
 * It prints how often it went round, and the nanoseconds that that took. */

#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv) {
    int rank, data[3] = {0}, done[3] = {0};
    MPI_Request requests[2];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) {
        MPI_Irecv(data, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, requests);
        MPI_Irecv(data + 1, 1, MPI_INT, 1, 2, MPI_COMM_WORLD, requests + 1);
        long rounds = 0;
        const double start = MPI_Wtime();
        for (; !done[0] || !done[1] || !done[2]; rounds++) {
            MPI_Test(requests, done, MPI_STATUS_IGNORE);
            MPI_Iprobe(1, 1, MPI_COMM_WORLD, done + 1, MPI_STATUS_IGNORE);
            MPI_Test(requests + 1, done + 2, MPI_STATUS_IGNORE);
        }
        printf("%ld %.0f\n", rounds, (MPI_Wtime() - start) * 1e9);
        MPI_Recv(data + 2, 1, MPI_INT, 1, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else {
        for (int tag = 0; tag < 3; tag++) {
            if (tag > 0) usleep(250000);
            MPI_Send(data, 1, MPI_INT, 0, tag, MPI_COMM_WORLD);
        }
    }
    return MPI_Finalize();
}
