/* The MPI call that a thread is in. */

#ifndef SCOPE_MPI_CALL_H
#define SCOPE_MPI_CALL_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HIDDEN __attribute__((visibility("hidden")))

/* Handles are integers in MPICH and pointers in Open MPI. The Rust side sees only numbers. */
#define KEY(handle) ((uint64_t)(uintptr_t)(handle))

/* fortran/call.f90 repeats these. */
enum binding { BINDING_C, BINDING_F77, BINDING_F08, BINDINGS };

/* src/ledger/mod.rs repeats these. */
enum mode { MODE_BLOCKING, MODE_NONBLOCKING, MODE_PERSISTENT };

/* So many requests can be completed at once without an allocation. */
enum { INLINE_REQUESTS = 32 };

/* Room for a status of any binding. */
union status {
    MPI_Status c;
    MPI_Fint fortran[sizeof(MPI_Status) / sizeof(int)];
};

struct call {
    bool busy, large;
    int routine;
    /* The session that is timing it, or 0. */
    uint64_t epoch;
    enum binding binding;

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
struct call *scope_mpi_enter(int routine, int binding, int large);
bool scope_mpi_is_in_call(void);
void scope_mpi_stop_timing(struct call *call);
void scope_mpi_leave(struct call *call);

/* What to hand to MPI in place of `given`, so that hooks can read `count` statuses afterwards. */
void *scope_mpi_statuses(struct call *call, void *given, int count);

/* The size of `count` elements. */
uint64_t scope_mpi_bytes(MPI_Count count, MPI_Datatype type);

#pragma GCC visibility pop

/* An element of an array of integers, as the call's binding passes it. */
static inline int int_at(const struct call *call, const void *array, int index) {
    if (call->binding == BINDING_C) return ((const int *)array)[index];
    return (int)((const MPI_Fint *)array)[index];
}

#endif
