#ifndef SCOPE_MPI_PROCESS_H
#define SCOPE_MPI_PROCESS_H

#include <stdbool.h>

/* Whether this library was preloaded into a process that holds another recorder. */
__attribute__((visibility("hidden"))) bool scope_mpi_is_second_recorder(void);

#endif
