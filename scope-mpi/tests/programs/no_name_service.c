/* Stands in for a launcher that has no name service, and says when it is asked for one. */
#include <mpi.h>
#include <stdio.h>

int PMPI_Publish_name(const char *name, MPI_Info info, const char *port) {
    (void)name, (void)info, (void)port;
    puts("asked");
    return MPI_ERR_OTHER;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    return MPI_Finalize();
}
