/* The MPI call that a thread is in. */

#ifndef SCOPE_MPI_CALL_H
#define SCOPE_MPI_CALL_H

#include "abi.h"
#include "tracker.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HIDDEN __attribute__((visibility("hidden")))

/* Handles are integers in MPICH and pointers in Open MPI. The Rust side sees only numbers. */
#define KEY(handle) ((uint64_t)(uintptr_t)(handle))

/* In a wrapper, an address within the instruction that called it. */
#define CALLER ((uintptr_t)__builtin_return_address(0) - 1)

/* fortran/call.f90 repeats these. */
enum binding { BINDING_C, BINDING_F77, BINDING_F08, BINDINGS };

/* src/tracker/mod.rs repeats these. */
enum mode { MODE_BLOCKING, MODE_NONBLOCKING, MODE_PERSISTENT };

/* So many requests can be completed at once without an allocation. */
enum { INLINE_REQUESTS = 32 };

/* Room for a status of any binding. */
union status {
    MPI_Status c;
    MPI_Fint fortran[sizeof(MPI_Status) / sizeof(int)];
};

struct call {
    /* First, so that a pointer to it leads back to the call. */
    struct timing timing;
    bool busy, large;
    enum binding binding;
    /* MPI_SUCCESS, MPI_ERR_TRUNCATE or MPI_ERR_IN_STATUS. */
    int error;

    /* What became of the operation that the call began. */
    enum mode mode;
    uint64_t request;

    /* The requests that the call may complete, noted before MPI overwrites them. */
    int watched;
    uint64_t ticket;
    uint64_t *requests;

    /* In the binding's own layout; null if there was no room for them. */
    void *statuses;

    void *allocated_requests, *allocated_statuses;
    uint64_t inline_requests[INLINE_REQUESTS];
    union status inline_statuses[INLINE_REQUESTS];
};

/* What differs between bindings, and can only be learnt from code written in each. */
struct constants {
    const void *in_place, *status_ignore, *statuses_ignore;
    /* The index of the first request, in the results of MPI_Waitany and of MPI_Waitsome. */
    int first_of_any, first_of_some;
};

#pragma GCC visibility push(hidden)

extern struct constants scope_mpi_constants[BINDINGS];

/* Set in a copy of the library that must leave the program alone. */
extern bool scope_mpi_aside;

/* Null if the wrapper is to pass the call on unrecorded. */
struct call *scope_mpi_enter(int routine, int binding, bool large, bool is_poll, uintptr_t caller);
bool scope_mpi_is_in_call(void);
void scope_mpi_leave(struct call *call);

/* Whether a call that failed with `code` has taken messages or ended requests all the same. */
bool scope_mpi_completed_anyway(struct call *call, int code);

/* What to hand to MPI in place of `given`, so that hooks can read `count` statuses afterwards. */
void *scope_mpi_statuses(struct call *call, void *given, int count);

/* The call's status number `index`, which may have to be converted into `room`. Null if unknown. */
const MPI_Status *scope_mpi_status_at(const struct call *call, int index, MPI_Status *room);

/* How much a receive or a read has got. */
uint64_t scope_mpi_bytes_in(const MPI_Status *status);

/* The size of `count` elements. */
uint64_t scope_mpi_bytes(MPI_Count count, MPI_Datatype type);

#pragma GCC visibility pop

/* An element of an array of integers, as the call's binding passes it. */
static inline int int_at(const struct call *call, const void *array, int index) {
    if (call->binding == BINDING_C) return ((const int *)array)[index];
    return (int)((const MPI_Fint *)array)[index];
}

/* The same for requests. They are known by their C handles, so that one binding can complete what
 * another began. */
static inline MPI_Request request_at(const struct call *call, const void *requests, int index) {
    if (call->binding == BINDING_C) return ((const MPI_Request *)requests)[index];
    return PMPI_Request_f2c(((const MPI_Fint *)requests)[index]);
}

/* After an error, Open MPI's Fortran bindings hand back no status, and count requests from 0. */
static inline bool results_are_lost(const struct call *call) {
#ifdef OPEN_MPI
    return call->error != MPI_SUCCESS && call->binding != BINDING_C;
#else
    (void)call;
    return false;
#endif
}

/* A source or destination and a tag, as the tracker takes them. */
static inline struct envelope addressed(int rank, int tag) {
    return (struct envelope){rank == MPI_ANY_SOURCE ? -1 : rank, tag == MPI_ANY_TAG ? -1 : tag, 0};
}

#endif
