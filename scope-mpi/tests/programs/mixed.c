/* The C part of mixed.f90. */

#include <mpi.h>

MPI_Fint receive_in_c(int *into, int tag) {
    MPI_Request request;
    MPI_Irecv(into, 1, MPI_INT, MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, &request);
    return MPI_Request_c2f(request);
}

void wait_in_c(MPI_Fint handle) {
    MPI_Request request = MPI_Request_f2c(handle);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}
