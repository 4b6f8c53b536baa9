/* A tour of MPI on 4 ranks that checks its own results. tour.F90 does the same in Fortran. */

#include <assert.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD

static int rank, next, previous, sent[8], got[8];

static MPI_Datatype spaced(int count, int stride) {
    MPI_Datatype type;
    MPI_Type_vector(count, 1, stride, MPI_INT, &type);
    MPI_Type_commit(&type);
    return type;
}

static void strided_and_derived(void) {
    MPI_Sendrecv(sent, 1, spaced(4, 2), next, 1, got, 8, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG,
                 WORLD, MPI_STATUS_IGNORE);
    assert(got[3] == 10 * previous + 7 && got[4] == 0);

    MPI_Request requests[2];
    MPI_Datatype every_other = spaced(3, 2);
    memset(got, 0, sizeof got);
    MPI_Irecv(got, 1, every_other, MPI_ANY_SOURCE, 2, WORLD, &requests[0]);
    MPI_Isend(sent, 1, every_other, next, 2, WORLD, &requests[1]);
    MPI_Type_free(&every_other);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    assert(got[1] == 0 && got[2] == 10 * previous + 3);
}

static void other_communicators(void) {
    MPI_Comm pair, across;
    MPI_Request request;
    MPI_Status status;
    int own;
    MPI_Comm_split(WORLD, rank % 2, -rank, &pair);
    MPI_Comm_rank(pair, &own);
    MPI_Issend(sent, 1, MPI_INT, 1 - own, 3, pair, &request);
    MPI_Probe(MPI_ANY_SOURCE, 3, pair, MPI_STATUS_IGNORE);
    MPI_Recv(got, 8, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, pair, &status);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    assert(status.MPI_SOURCE == 1 - own && status.MPI_TAG == 3);

    MPI_Intercomm_create(pair, 0, WORLD, 3 - rank % 2, 99, &across);
    got[0] = rank;
    MPI_Sendrecv_replace(got, 1, MPI_INT, own, 4, own, 4, across, &status);
    assert(got[0] == (rank ^ 1));
    MPI_Comm_free(&across);
    MPI_Comm_free(&pair);
}

static int advance(int round, MPI_Request requests[2]) {
    MPI_Status statuses[2];
    int index = 0, indices[2], completed = 0, done = 1;
    if (round == 1) MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE);
    if (round == 2) MPI_Waitsome(2, requests, &completed, indices, MPI_STATUSES_IGNORE);
    if (round == 3) MPI_Testany(2, requests, &index, &done, MPI_STATUS_IGNORE);
    if (round == 4) MPI_Testsome(2, requests, &completed, indices, statuses);
    if (round == 5) MPI_Testall(2, requests, &done, statuses);
    return done && (round == 5 || index == MPI_UNDEFINED || completed == MPI_UNDEFINED);
}

static void persistent_requests(void) {
    MPI_Request requests[2];
    MPI_Send_init(sent, 2, MPI_INT, next, 5, WORLD, &requests[0]);
    MPI_Recv_init(got, 8, MPI_INT, previous, 5, WORLD, &requests[1]);
    for (int round = 1; round <= 5; round++) {
        got[1] = 0;
        MPI_Startall(2, requests);
        while (!advance(round, requests)) {}
        assert(got[1] == 10 * previous + 2);
    }
    MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

static void other_modes(void) {
    static int space[1000];
    MPI_Message message;
    MPI_Buffer_attach(space, sizeof space);
    MPI_Bsend(sent, 5, MPI_INT, next, 6, WORLD);
    MPI_Mprobe(previous, 6, WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(got, 8, MPI_INT, &message, MPI_STATUS_IGNORE);
    assert(got[4] == 10 * previous + 5);

    MPI_Request request;
    MPI_Irecv(got, 8, MPI_INT, previous, 7, WORLD, &request);
    MPI_Barrier(WORLD);
    MPI_Rsend(sent, 6, MPI_INT, next, 7, WORLD);
    for (int done = 0; !done;) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
}

static void no_messages(void) {
    MPI_Request request;
    MPI_Send(sent, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD);
    MPI_Recv(got, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Irecv(got, 1, MPI_INT, previous, 98, WORLD, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);

    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    assert(MPI_Send(sent, 1, MPI_INT, 77, 0, WORLD) != MPI_SUCCESS);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
}

static void bitwise_or(void *in, void *inout, int *length, MPI_Datatype *type) {
    assert(*type == MPI_INT);
    for (int i = 0; i < *length; i++) ((int *)inout)[i] |= ((int *)in)[i];
}

static void collectives(void) {
    MPI_Op op;
    MPI_Op_create(bitwise_or, 1, &op);
    got[0] = 1 << rank;
    MPI_Allreduce(MPI_IN_PLACE, got, 1, MPI_INT, op, WORLD);
    assert(got[0] == 15);

    got[2 * rank] = got[2 * rank + 1] = rank;
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, got, 2, MPI_INT, WORLD);
    for (int i = 0; i < 8; i++) assert(got[i] == i / 2);

    for (int i = 0; i < 8; i++) got[i] = rank;
    MPI_Bcast(&got[1], 1, spaced(3, 3), 2, WORLD);
    assert(got[3] == rank && got[4] == 2);

    const int ones[] = {1, 1, 1, 1}, places[] = {0, 4, 8, 12};
    const MPI_Datatype types[] = {MPI_INT, MPI_INT, MPI_INT, MPI_INT};
    MPI_Alltoallw(sent, ones, places, types, got, ones, places, types, WORLD);
    assert(got[3] == 31 + rank);

    MPI_Request request;
    MPI_Ireduce(sent, got, 5, MPI_INT, MPI_SUM, 1, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    assert(rank != 1 || got[0] == 64);
}

static int copy_extra(MPI_Comm comm, int keyval, void *extra, void *in, void *out, int *flag) {
    assert(comm == WORLD && keyval != MPI_KEYVAL_INVALID && in == sent);
    *(void **)out = extra;
    *flag = 1;
    return MPI_SUCCESS;
}

static void attributes(void) {
    MPI_Comm copy;
    int keyval, found, length, *value;
    MPI_Comm_create_keyval(copy_extra, MPI_COMM_NULL_DELETE_FN, &keyval, got);
    MPI_Comm_set_attr(WORLD, keyval, sent);
    MPI_Comm_dup(WORLD, &copy);
    MPI_Comm_get_attr(copy, keyval, &value, &found);
    assert(found && value == got);
    MPI_Comm_get_attr(WORLD, MPI_TAG_UB, &value, &found);
    assert(found && *value >= 32767);

    char name[MPI_MAX_OBJECT_NAME];
    MPI_Comm_set_name(copy, "a copy");
    MPI_Comm_get_name(copy, name, &length);
    assert(!strcmp(name, "a copy"));
}

static void window_and_file(void) {
    static _Alignas(16) int exposed[4];
    MPI_Win window;
    MPI_Win_create(exposed, sizeof exposed, sizeof(int), MPI_INFO_NULL, WORLD, &window);
    MPI_Win_fence(0, window);
    MPI_Put(sent, 1, MPI_INT, next, 2, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
    assert(exposed[2] == 10 * previous + 1);
    MPI_Win_free(&window);

    MPI_File file;
    char name[16];
    snprintf(name, sizeof name, "data%d", rank);
    MPI_File_open(MPI_COMM_SELF, name, MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_write_at(file, 4, sent, 2, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_read_at(file, 8, got, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    assert(got[0] == sent[1]);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    next = (rank + 1) % 4;
    previous = (rank + 3) % 4;
    for (int i = 0; i < 8; i++) sent[i] = 10 * rank + i + 1;
    strided_and_derived();
    other_communicators();
    persistent_requests();
    other_modes();
    no_messages();
    collectives();
    attributes();
    window_and_file();
    return MPI_Finalize();
}
