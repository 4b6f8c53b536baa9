/* On 3 ranks: traffic of many sizes, and collectives whose bytes Open MPI counts as we do. */

#include <mpi.h>

#define WORLD MPI_COMM_WORLD

static char out[1 << 17], in[1 << 17];

int main(void) {
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);
    for (int step = 0, size = 1 + rank; step < 10; step++, size *= 3) {
        MPI_Request request;
        MPI_Isend(out, size, MPI_CHAR, (rank + 1) % 3, 0, WORLD, &request);
        MPI_Recv(in, 1 << 17, MPI_CHAR, (rank + 2) % 3, 0, WORLD, MPI_STATUS_IGNORE);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Bcast(out, 7000, MPI_CHAR, 1, WORLD);
    MPI_Allreduce(out, in, 500, MPI_BYTE, MPI_BOR, WORLD);
    MPI_Allgather(out, 30, MPI_CHAR, in, 30, MPI_CHAR, WORLD);
    return MPI_Finalize();
}
