#ifndef SCOPE_MPI_PROCESS_H
#define SCOPE_MPI_PROCESS_H

#include <stdbool.h>

#pragma GCC visibility push(hidden)

/* Whether this library was preloaded into a process that holds another recorder. */
bool scope_mpi_is_second_recorder(void);

/* Starts the program afresh without this library, after printing `notice`. It is for use before
 * main, and returns if the library was not preloaded or the program cannot be started. */
void scope_mpi_restart_without_us(char **argv, const char *notice);

#pragma GCC visibility pop

#endif
