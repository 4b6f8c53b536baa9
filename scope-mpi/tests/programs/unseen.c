/* Rank 0 takes a message in each of the ways that are easy to miss. All have one tag, so a missed
 * one would shift the pairing of those after it. The nth has n integers, or two if it is cut. */

#include <assert.h>
#include <mpi.h>

static int data[16];

static MPI_Request post(int count, int source) {
    MPI_Request request;
    MPI_Irecv(data, count, MPI_INT, source, 0, MPI_COMM_WORLD, &request);
    return request;
}

static void look_until_complete(MPI_Request request) {
    for (int done = 0; !done;) MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE);
}

static void receive(void) {
    /* Freed before anything is sent. */
    MPI_Request requests[2] = {post(1, 1)};
    MPI_Request_free(requests);
    MPI_Barrier(MPI_COMM_WORLD);

    requests[0] = post(2, MPI_ANY_SOURCE);
    look_until_complete(requests[0]);
    MPI_Request_free(requests);

    requests[0] = post(3, 1);
    look_until_complete(requests[0]);
    look_until_complete(requests[0]);
    MPI_Wait(requests, MPI_STATUS_IGNORE);

    assert(MPI_Recv(data, 2, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
    requests[0] = post(2, 1);
    assert(MPI_Wait(requests, MPI_STATUS_IGNORE));

    MPI_Status statuses[2];
    requests[0] = post(2, 1);
    requests[1] = post(7, 1);
    assert(MPI_Waitall(2, requests, statuses));
    MPI_Wait(requests + 1, MPI_STATUS_IGNORE);

    /* Freed when it is complete, which nobody has asked. */
    requests[0] = post(8, MPI_ANY_SOURCE);
    MPI_Recv(data, 9, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Request_free(requests);
}

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    if (rank == 0) {
        receive();
    } else {
        MPI_Barrier(MPI_COMM_WORLD);
        for (int count = 1; count <= 9; count++) MPI_Send(data, count, MPI_INT, 0, 0, MPI_COMM_WORLD);
    }
    return MPI_Finalize();
}
