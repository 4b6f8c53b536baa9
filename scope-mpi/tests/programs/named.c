/* On 2 ranks: names a communicator, resets the session, and uses it before a region and in it. */

#include <mpi.h>

#include "scope.h"

int main(void) {
    int own = 1, sum;
    MPI_Comm pair;
    MPI_Init(NULL, NULL);
    if (scope_init("traces/run", SCOPE_LAUNCHER_RANK) != 0) return 1;
    MPI_Comm_dup(MPI_COMM_WORLD, &pair);
    MPI_Comm_set_name(pair, "pair");
    if (scope_reset() != 0) return 2;
    MPI_Allreduce(&own, &sum, 1, MPI_INT, MPI_SUM, pair);
    SCOPE_BEGIN("late");
    MPI_Allreduce(&own, &sum, 1, MPI_INT, MPI_SUM, pair);
    SCOPE_END("late");
    MPI_Finalize();
    return scope_finalize();
}
