/* What every wrapper does around the MPI library's routine. */

#include "call.h"
#include "ledger.h"

#include <stdlib.h>

struct constants scope_mpi_constants[BINDINGS] = {
    [BINDING_C] = {MPI_IN_PLACE, MPI_STATUS_IGNORE, MPI_STATUSES_IGNORE, 0, 0},
};

bool scope_mpi_aside;

/* One is enough, because a call inside a call is not recorded: MPICH's Fortran layers call the
 * C entry points, and each call must count once. */
static _Thread_local struct call current;

struct call *scope_mpi_enter(int routine, int binding, int large) {
    struct call *call = &current;
    if (call->busy || scope_mpi_aside) return NULL;
    call->busy = true;
    call->routine = routine;
    call->binding = (enum binding)binding;
    call->large = large;
    call->mode = MODE_BLOCKING;
    call->epoch = scope_mpi_region_enter(routine);
    return call;
}

bool scope_mpi_is_in_call(void) { return current.busy; }

void scope_mpi_stop_timing(struct call *call) {
    if (call->epoch) scope_mpi_region_exit(call->routine, call->epoch);
    call->epoch = 0;
}

void scope_mpi_leave(struct call *call) {
    scope_mpi_stop_timing(call);
    if (call->allocated_requests || call->allocated_statuses) {
        free(call->allocated_requests);
        free(call->allocated_statuses);
        call->allocated_requests = call->allocated_statuses = NULL;
    }
    call->busy = false;
}

void *scope_mpi_statuses(struct call *call, void *given, int count) {
    const struct constants *constants = &scope_mpi_constants[call->binding];
    if (given != constants->status_ignore && given != constants->statuses_ignore) {
        call->statuses = given;
    } else if (count <= INLINE_REQUESTS) {
        call->statuses = call->inline_statuses;
    } else {
        call->statuses = call->allocated_statuses = calloc((size_t)count, sizeof(union status));
    }
    return call->statuses ? call->statuses : given;
}

uint64_t scope_mpi_bytes(MPI_Count count, MPI_Datatype type) {
    MPI_Count size = 0;
    /* With no elements, a program may pass a type that asking about would be fatal. */
    if (count <= 0 || type == MPI_DATATYPE_NULL) return 0;
    PMPI_Type_size_x(type, &size);
    return size > 0 ? (uint64_t)count * (uint64_t)size : 0;
}
