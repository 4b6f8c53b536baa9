/* On 4 ranks: rank 2 sends late, rank 3 comes late to a barrier, and then all send to all. */

#include "hold_up.h"

#define WORLD MPI_COMM_WORLD

enum { DELAY_US = 250000 };

static int rank, value, values[4];

int main(void) {
    MPI_Request requests[3];
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);

    hold_up(2, DELAY_US);
    if (rank == 0) {
        for (int i = 0; i < 3; i++) MPI_Irecv(&values[i], 1, MPI_INT, i + 1, 0, WORLD, &requests[i]);
        MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    } else {
        MPI_Send(&value, 1, MPI_INT, 0, 0, WORLD);
    }

    hold_up(3, DELAY_US);
    MPI_Barrier(WORLD);

    for (int step = 1; step < 4; step++) {
        MPI_Sendrecv(&value, 1, MPI_INT, (rank + step) % 4, 1, values, 1, MPI_INT,
                     (rank + 4 - step) % 4, 1, WORLD, MPI_STATUS_IGNORE);
    }
    return MPI_Finalize();
}
