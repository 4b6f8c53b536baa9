/* Several threads of 2 ranks exchange many messages at once, each with its own tag and size. */

#include <assert.h>
#include <mpi.h>
#include <pthread.h>
#include <stdint.h>

/* More requests than a call has room for without allocating. */
enum { THREADS = 3, ROUNDS = 5, BATCH = 40 };

static int other;

static void *exchange(void *argument) {
    const int size = (int)(intptr_t)argument;
    char sent[THREADS] = {0}, got[BATCH][THREADS];
    MPI_Request requests[2 * BATCH];
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < BATCH; i++) {
            MPI_Irecv(got[i], THREADS, MPI_CHAR, other, size, MPI_COMM_WORLD, &requests[2 * i]);
            MPI_Isend(sent, size, MPI_CHAR, other, size, MPI_COMM_WORLD, &requests[2 * i + 1]);
        }
        MPI_Waitall(2 * BATCH, requests, MPI_STATUSES_IGNORE);
    }
    return NULL;
}

int main(void) {
    int provided, rank;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    assert(provided == MPI_THREAD_MULTIPLE);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    other = 1 - rank;
    pthread_t threads[THREADS];
    for (intptr_t i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, exchange, (void *)(i + 1));
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    return MPI_Finalize();
}
