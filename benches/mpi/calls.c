/* Times MPI calls on one rank, where they are cheapest and a wrapper shows most.
 * Prints the nanoseconds per call of each pattern that src/bin/mpi.rs names. It is processor
 * time, which includes page faults and leaves out the turns of other processes. */

#include <mpi.h>
#include <stdio.h>
#include <time.h>

enum { REPETITIONS = 100000 };

int main(void) {
    static const int CALLS[] = {1, 1, 3, 3, 1, 1};
    int sent = 0, got;
    MPI_Request requests[2];
    MPI_Status *const ignore = MPI_STATUSES_IGNORE;
    MPI_Init(NULL, NULL);
    for (int pattern = 0; pattern < 6; pattern++) {
        const clock_t start = clock();
        for (int i = 0; i < REPETITIONS; i++) {
            if (pattern == 0) MPI_Comm_rank(MPI_COMM_WORLD, &got);
            if (pattern == 1) MPI_Allreduce(&sent, &got, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
            if (pattern == 2 || pattern == 3) MPI_Irecv(&got, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &requests[0]);
            if (pattern == 2) {
                MPI_Send(&sent, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
                MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
            }
            if (pattern == 3) {
                MPI_Isend(&sent, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &requests[1]);
                MPI_Waitall(2, requests, ignore);
            }
            if (pattern == 4) {
                MPI_Sendrecv(&sent, 1, MPI_INT, 0, 0, &got, 1, MPI_INT, 0, 0, MPI_COMM_WORLD,
                             MPI_STATUS_IGNORE);
            }
            if (pattern == 5) MPI_Iprobe(0, 0, MPI_COMM_WORLD, &got, MPI_STATUS_IGNORE);
        }
        const double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
        printf("%f\n", seconds * 1e9 / REPETITIONS / CALLS[pattern]);
    }
    return MPI_Finalize();
}
