/* The functions of src/entry.rs. A rank is one within the communicator, or -1 for none. */

#ifndef SCOPE_MPI_LEDGER_H
#define SCOPE_MPI_LEDGER_H

#include <stdbool.h>
#include <stdint.h>

struct call;

struct envelope {
    int32_t rank, tag;
    uint64_t bytes;
};

/* A rank's part in a collective operation: whether others wait for it, and it for others. */
enum role { ROLE_NONE = 0, ROLE_AWAITED = 1, ROLE_WAITS = 2, ROLE_BOTH = 3 };

#pragma GCC visibility push(hidden)

uint64_t scope_mpi_region_enter(int routine);
void scope_mpi_region_exit(int routine, uint64_t epoch);

void scope_mpi_start_session(void);
void scope_mpi_connect(int rank, int size, bool concurrent, const char *library, const char *host);
void scope_mpi_disconnect(void);
void scope_mpi_finish_session(void);
void scope_mpi_save(void);

void scope_mpi_send(int mode, uint64_t request, uint64_t comm, struct envelope envelope);
void scope_mpi_receive(uint64_t comm, struct envelope envelope, bool only_probed);
/* With a rank in `known`, the request's status is not consulted. */
void scope_mpi_post_receive(int mode, uint64_t request, uint64_t comm, struct envelope known);
/* The envelope holds the root and the role. */
void scope_mpi_collective(int mode, uint64_t request, uint64_t comm, struct envelope envelope);

void scope_mpi_other_request(uint64_t request);
void scope_mpi_start_request(uint64_t request);
void scope_mpi_free_request(uint64_t request);
uint64_t scope_mpi_ticket(void);
void scope_mpi_complete(uint64_t request, uint64_t ticket, const struct call *call, int status);

void scope_mpi_duplicate(uint64_t parent, uint64_t comm);
void scope_mpi_derive(uint64_t parent, uint64_t comm);
void scope_mpi_create(uint64_t comm);
void scope_mpi_free_communicator(uint64_t comm);

#pragma GCC visibility pop

#endif
