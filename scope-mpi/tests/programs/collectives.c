/* The collectives and communicators that the tour leaves out, on 3 ranks. Every argument that the
 * standard says is ignored is one that would crash a wrapper that looked at it. */

#include <mpi.h>
#include <stddef.h>

#define WORLD MPI_COMM_WORLD
#define NO_TYPE MPI_DATATYPE_NULL

static const int COUNTS[] = {1, 2, 3}, TWOS[] = {2, 2, 2}, PLACES[] = {0, 3, 6};
static int rank, sent[16], got[16];

static void rooted(void) {
    if (rank == 1) {
        MPI_Gather(MPI_IN_PLACE, -1, NO_TYPE, got, 2, MPI_INT, 1, WORLD);
        MPI_Gatherv(MPI_IN_PLACE, -1, NO_TYPE, got, COUNTS, PLACES, MPI_INT, 1, WORLD);
        MPI_Scatter(sent, 2, MPI_INT, MPI_IN_PLACE, -1, NO_TYPE, 1, WORLD);
        MPI_Scatterv(sent, COUNTS, PLACES, MPI_INT, MPI_IN_PLACE, -1, NO_TYPE, 1, WORLD);
    } else {
        MPI_Gather(sent, 2, MPI_INT, NULL, -1, NO_TYPE, 1, WORLD);
        MPI_Gatherv(sent, rank + 1, MPI_INT, NULL, NULL, NULL, NO_TYPE, 1, WORLD);
        MPI_Scatter(NULL, -1, NO_TYPE, got, 2, MPI_INT, 1, WORLD);
        MPI_Scatterv(NULL, NULL, NULL, NO_TYPE, got, rank + 1, MPI_INT, 1, WORLD);
    }
}

static void among_all(void) {
    MPI_Allgatherv(MPI_IN_PLACE, -1, NO_TYPE, got, COUNTS, PLACES, MPI_INT, WORLD);
    MPI_Alltoall(MPI_IN_PLACE, -1, NO_TYPE, got, 1, MPI_INT, WORLD);
    MPI_Alltoallv(MPI_IN_PLACE, NULL, NULL, NO_TYPE, got, TWOS, PLACES, MPI_INT, WORLD);
    MPI_Reduce_scatter(sent, got, COUNTS, MPI_INT, MPI_SUM, WORLD);
    MPI_Reduce_scatter_block(sent, got, 3, MPI_INT, MPI_SUM, WORLD);
    MPI_Scan(sent, got, 5, MPI_INT, MPI_SUM, WORLD);
}

static void among_neighbours(void) {
    MPI_Comm copy, ring;
    MPI_Request request;
    MPI_Comm_idup(WORLD, &copy, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Cart_create(copy, 1, (int[]){3}, (int[]){1}, 0, &ring);
    MPI_Neighbor_alltoall(sent, 2, MPI_INT, got, 2, MPI_INT, ring);
    MPI_Neighbor_alltoallv(sent, TWOS, PLACES, MPI_INT, got, TWOS, PLACES, MPI_INT, ring);
    MPI_Sendrecv_replace(got, 1, MPI_INT, (rank + 1) % 3, 0, (rank + 2) % 3, 0, ring,
                         MPI_STATUS_IGNORE);
}

/* Rank 1 broadcasts to rank 2, which is rank 0 of the other group. Rank 0 stands by. */
static void between_groups(void) {
    MPI_Comm half, across;
    MPI_Comm_split(WORLD, rank == 2, 0, &half);
    MPI_Intercomm_create(half, 0, WORLD, rank == 2 ? 0 : 2, 0, &across);
    const int roots[] = {MPI_PROC_NULL, MPI_ROOT, 1};
    MPI_Bcast(got, 7, MPI_INT, roots[rank], across);
}

int main(void) {
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);
    rooted();
    among_all();
    among_neighbours();
    between_groups();
    return MPI_Finalize();
}
