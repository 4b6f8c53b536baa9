/* Stays in MPI for so much CPU time that samples are certain to find it there. */
#include <mpi.h>
#include <stddef.h>
#include <time.h>

int main(void) {
    MPI_Init(NULL, NULL);
    for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 4;) {
        for (int turn = 0, found; turn < 1000; turn++) {
            MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
        }
    }
    return MPI_Finalize();
}
