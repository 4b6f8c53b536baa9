/* What every wrapper does around the MPI library's routine. */

#include "call.h"

#include <stdlib.h>

struct constants scope_mpi_constants[BINDINGS] = {
    [BINDING_C] = {MPI_IN_PLACE, MPI_STATUS_IGNORE, MPI_STATUSES_IGNORE, 0, 0},
};

#if defined OPEN_MPI || defined MPICH || STANDARD_ABI
#define SAME_STATUS (sizeof(MPI_Fint) == sizeof(int))
#else
#define SAME_STATUS false
#endif

bool scope_mpi_aside;

/* One is enough, because a call inside a call is not recorded: MPICH's Fortran layers call the
 * C entry points, and each call must count once. */
static _Thread_local struct call current;

struct call *scope_mpi_enter(int routine, int binding, bool large, bool is_poll, uintptr_t caller) {
    struct call *call = &current;
    if (call->busy || scope_mpi_aside) return NULL;
    call->busy = true;
    call->binding = (enum binding)binding;
    call->large = large;
    call->mode = MODE_BLOCKING;
    call->error = MPI_SUCCESS;
    (is_poll ? scope_mpi_begin_poll : scope_mpi_begin_call)(&call->timing, routine, caller);
    return call;
}

bool scope_mpi_is_in_call(void) { return current.busy; }

void scope_mpi_leave(struct call *call) {
    if (call->allocated_requests || call->allocated_statuses) {
        free(call->allocated_requests);
        free(call->allocated_statuses);
        call->allocated_requests = call->allocated_statuses = NULL;
    }
    call->busy = false;
    scope_mpi_end_call(&call->timing);
}

bool scope_mpi_completed_anyway(struct call *call, int code) {
    PMPI_Error_class(code, &call->error);
    return call->error == MPI_ERR_TRUNCATE || call->error == MPI_ERR_IN_STATUS;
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

const MPI_Status *scope_mpi_status_at(const struct call *call, int index, MPI_Status *room) {
    if (!call->statuses || results_are_lost(call)) return NULL;
    /* Where a Fortran integer is an int, both MPIs convert a status by copying it. */
    if (call->binding == BINDING_C || (SAME_STATUS && (uintptr_t)call->statuses % _Alignof(MPI_Status) == 0)) {
        return (const MPI_Status *)call->statuses + index;
    }
    const size_t length = sizeof(MPI_Status) / sizeof(int);
    PMPI_Status_f2c((MPI_Fint *)call->statuses + length * (size_t)index, room);
    return room;
}

uint64_t scope_mpi_bytes_in(const MPI_Status *status) {
    /* The receive's own datatype may have been freed by now. */
    int count = 0;
    PMPI_Get_count(status, MPI_BYTE, &count);
    if (count >= 0) return (uint64_t)count;
    /* This is slower, but can count past 2 GiB. */
    MPI_Count bytes = 0;
    PMPI_Get_elements_x(status, MPI_BYTE, &bytes);
    return bytes > 0 ? (uint64_t)bytes : 0;
}

uint64_t scope_mpi_bytes(MPI_Count count, MPI_Datatype type) {
    MPI_Count size = 0;
    /* With no elements, a program may pass a type that asking about would be fatal. */
    if (count <= 0 || type == MPI_DATATYPE_NULL) return 0;
    PMPI_Type_size_x(type, &size);
    return size > 0 ? (uint64_t)count * (uint64_t)size : 0;
}
