/* The functions of src/entry.rs. A rank is one within the communicator, or -1 for none. */

#ifndef SCOPE_MPI_TRACKER_H
#define SCOPE_MPI_TRACKER_H

#include <stdbool.h>
#include <stdint.h>

/* src/timing.rs explains these, and is the only one to write them. */
struct timing {
    uint64_t epoch, caller, deferred_since;
    uint32_t region;
    bool is_poll, has_news, notes_waits;
};

/* In place of a rank, for a receive that took a message of which MPI says nothing. */
enum { RANK_UNSEEN = -2 };

struct envelope {
    int32_t rank, tag;
    uint64_t bytes;
};

/* A rank's part in a collective operation: whether others wait for it, and it for others. */
enum role {
    ROLE_NONE = 0,
    ROLE_AWAITED = 1,
    ROLE_WAITS = 2,
    ROLE_BOTH = 3,
    ROLE_PREFIX = ROLE_BOTH | 4,
    ROLE_NEIGHBOR = ROLE_AWAITED | 8,
};

/* src/entry.rs repeats these two. */
enum need { NEED_MESSAGE, NEED_RECEIVER, NEED_ALL_RANKS, NEED_SOME_RANKS };
enum transfer { TRANSFER_PUT, TRANSFER_GET, TRANSFER_READ, TRANSFER_WRITE };

#pragma GCC visibility push(hidden)

void scope_mpi_begin_call(struct timing *timing, int routine, uint64_t caller);
void scope_mpi_begin_poll(struct timing *timing, int routine, uint64_t caller);
void scope_mpi_end_call(struct timing *timing);

void scope_mpi_loaded(void);
void scope_mpi_start_session(void);
void scope_mpi_connect(uint64_t world, int rank, int size, bool concurrent, const char *library,
                       const char *host);
void scope_mpi_disconnect(void);
void scope_mpi_finish_session(void);
void scope_mpi_save(void);

void scope_mpi_send(int mode, uint64_t request, uint64_t comm, struct envelope envelope);
void scope_mpi_receive(struct timing *timing, uint64_t comm, struct envelope asked);
void scope_mpi_probe(struct timing *timing, uint64_t comm);
/* With `is_known`, the request's status is not consulted. */
void scope_mpi_post_receive(int mode, uint64_t request, uint64_t comm, struct envelope asked,
                            bool is_known);
/* The envelope holds the root and the role. */
void scope_mpi_collective(int mode, uint64_t request, uint64_t comm, struct envelope envelope);
/* The handle is that of a window or a file. */
void scope_mpi_meet(uint64_t handle);
void scope_mpi_transfer(enum transfer transfer, uint64_t handle, struct envelope envelope);

/* These only look handles up, so they can be given any. */
void scope_mpi_await(const struct timing *timing, enum need need, uint64_t comm, struct envelope asked);
void scope_mpi_await_request(const struct timing *timing, uint64_t request, bool is_one_of);
void scope_mpi_await_end(void);

void scope_mpi_other_request(uint64_t request);
void scope_mpi_start_request(uint64_t request);
bool scope_mpi_is_receiving(uint64_t request);
void scope_mpi_cancel_request(uint64_t request);
void scope_mpi_free_request(uint64_t request);
uint64_t scope_mpi_ticket(void);
/* With `stays`, the program has only looked, and will still complete or free the request. */
void scope_mpi_complete(struct timing *timing, uint64_t request, uint64_t ticket, int status,
                        bool stays);

void scope_mpi_duplicate(uint64_t parent, uint64_t comm);
void scope_mpi_derive(uint64_t parent, uint64_t comm);
void scope_mpi_create(uint64_t comm);
void scope_mpi_name(uint64_t comm, const char *name);
void scope_mpi_open(uint64_t comm, uint64_t handle, const char *name);
void scope_mpi_free_communicator(uint64_t comm);

#pragma GCC visibility pop

#endif
