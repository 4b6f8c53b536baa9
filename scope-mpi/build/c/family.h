#ifndef SCOPE_MPI_FAMILY_H
#define SCOPE_MPI_FAMILY_H

#pragma GCC visibility push(hidden)

/* The first line of the running MPI's description of itself. */
const char *scope_mpi_library(void);

/* Exits if the program uses an MPI of the other family. */
void scope_mpi_require_own_family(void);

#pragma GCC visibility pop

#endif
