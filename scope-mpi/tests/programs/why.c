/* On 4 ranks: one planted delay for each kind of wait, each in a routine of its own. */

#include "hold_up.h"

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

enum { DELAY_US = 150000, LARGE = 1 << 20 };

static char large[LARGE];
static int rank, value, values[4];

static void late_receivers(void) {
    MPI_Request request;
    hold_up(1, DELAY_US);
    if (rank == 0) MPI_Send(large, LARGE, MPI_CHAR, 1, 0, WORLD);
    if (rank == 1) MPI_Recv(large, LARGE, MPI_CHAR, 0, 0, WORLD, IGNORE);

    hold_up(2, DELAY_US);
    if (rank == 0) MPI_Issend(large, LARGE, MPI_CHAR, 2, 0, WORLD, &request);
    if (rank == 2) MPI_Irecv(large, LARGE, MPI_CHAR, 0, 0, WORLD, &request);
    if (rank == 0 || rank == 2) MPI_Wait(&request, IGNORE);
}

static void some_of_the_ranks(void) {
    int size = 4, periodic = 0;
    MPI_Comm line;
    MPI_Cart_create(WORLD, 1, &size, &periodic, 0, &line);
    MPI_Comm_set_name(line, "line");
    hold_up(2, DELAY_US);
    MPI_Scan(&value, values, 1, MPI_INT, MPI_SUM, WORLD);
    hold_up(3, DELAY_US);
    MPI_Neighbor_allgather(&value, 1, MPI_INT, values, 1, MPI_INT, line);
    MPI_Comm_free(&line);
}

/* Rank 0 polls for rank 1, which waits for rank 2, which waits for rank 3. */
static void chain(void) {
    hold_up(3, DELAY_US);
    if (rank == 0) {
        MPI_Request request;
        MPI_Irecv(&value, 1, MPI_INT, 1, 1, WORLD, &request);
        for (int done = 0; !done;) MPI_Test(&request, &done, IGNORE);
    } else {
        if (rank < 3) MPI_Probe(rank + 1, 1, WORLD, IGNORE);
        if (rank < 3) MPI_Recv(&value, 1, MPI_INT, rank + 1, 1, WORLD, IGNORE);
        MPI_Ssend(&value, 1, MPI_INT, rank - 1, 1, WORLD);
    }
}

static void one_sided_and_file(void) {
    MPI_Win window;
    MPI_Win_create(large, LARGE, 1, MPI_INFO_NULL, WORLD, &window);
    MPI_Win_fence(0, window);
    MPI_Put(large + 1000, 300, MPI_CHAR, (rank + 1) % 4, 0, 300, MPI_CHAR, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);

    MPI_File file;
    MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_File_write_at(file, 5000 * rank, large, 5000, MPI_CHAR, IGNORE);
    MPI_File_close(&file);
}

int main(void) {
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);
    late_receivers();
    some_of_the_ranks();
    chain();
    one_sided_and_file();
    return MPI_Finalize();
}
