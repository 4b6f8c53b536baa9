/* Ten ranks that never finish: two deadlocks, and several waits that only look like one. */

#include <mpi.h>
#include <unistd.h>

/* This rank is outside MPI, and so might still send anything. */
enum { IDLE = 7 };

static char data[1 << 22];

static MPI_Request post(int source, int tag) {
    MPI_Request request;
    MPI_Irecv(data + tag, 1, MPI_CHAR, source, tag, MPI_COMM_WORLD, &request);
    return request;
}

static void receive(int source, int tag) {
    MPI_Recv(data, 1, MPI_CHAR, source, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* Leaves two receives of `tag` that can take no further message: one cancelled, and one used. */
static void spend_receives(int peer, int tag, MPI_Comm comm) {
    static char byte;
    MPI_Request request;
    MPI_Irecv(&byte, 1, MPI_CHAR, peer, tag, comm, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Irecv(&byte, 1, MPI_CHAR, peer, tag, comm, &request);
    MPI_Barrier(comm);
    MPI_Send(data, 1, MPI_CHAR, peer, tag, comm);
}

int main(int argc, char **argv) {
    int rank, found = 0;
    MPI_Comm pair;
    MPI_Status statuses[2];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, rank / 2, -rank, &pair);
    MPI_Comm_set_name(pair, "pair");
    alarm(120);
    if (rank < 2) spend_receives(rank, 5, pair);
    switch (rank) {
    case 0:
    case 1: MPI_Send(data, sizeof data, MPI_CHAR, rank, 5, pair); break;
    case 2: MPI_Waitall(2, (MPI_Request[]){post(IDLE, 1), post(3, 2)}, statuses); break;
    case 3: MPI_Barrier(pair); break;
    case 4: receive(MPI_ANY_SOURCE, 3); break;
    case 5: receive(4, MPI_ANY_TAG); break;
    case 6: MPI_Waitany(2, (MPI_Request[]){post(0, 1), post(IDLE, 2)}, &found, statuses); break;
    case IDLE:
        MPI_Send(data, 1, MPI_CHAR, 2, 1, MPI_COMM_WORLD);
        for (;;) pause();
    case 8:
        for (; !found; usleep(100)) MPI_Iprobe(0, 4, MPI_COMM_WORLD, &found, statuses);
    }
    return MPI_Finalize();
}
