/* Starting and completing requests. They are known by their C handles, so that one binding can
 * complete what another began. */

#include "hooks.h"
#include "ledger.h"

#include <stdlib.h>

static uint64_t request_at(const struct call *call, const void *requests, int index) {
    if (call->binding == BINDING_C) return KEY(((const MPI_Request *)requests)[index]);
    return KEY(PMPI_Request_f2c(((const MPI_Fint *)requests)[index]));
}

HOOK(other_request, MPI_Request request) {
    (void)call;
    scope_mpi_other_request(KEY(request));
}

HOOK(free_request, MPI_Request request) {
    (void)call;
    scope_mpi_free_request(KEY(request));
}

HOOK(start, MPI_Request request) {
    (void)call;
    scope_mpi_start_request(KEY(request));
}

HOOK(start_all, int count, const void *requests) {
    for (int i = 0; i < count; i++) scope_mpi_start_request(request_at(call, requests, i));
}

static void make_room(struct call *call, int count) {
    call->requests = call->inline_requests;
    if (count > INLINE_REQUESTS) {
        call->requests = call->allocated_requests = malloc((size_t)count * sizeof(uint64_t));
    }
    call->watched = call->requests ? count : 0;
    call->ticket = scope_mpi_ticket();
}

HOOK(watch, MPI_Request request) {
    make_room(call, 1);
    call->requests[0] = KEY(request);
}

HOOK(watch_all, int count, const void *requests) {
    /* It is for MPI to complain about a null array. */
    make_room(call, requests ? count : 0);
    for (int i = 0; i < call->watched; i++) call->requests[i] = request_at(call, requests, i);
}

static void complete(struct call *call, int index, int status) {
    if (index < 0 || index >= call->watched) return;
    if (call->requests[index] == KEY(MPI_REQUEST_NULL)) return;
    scope_mpi_complete(call->requests[index], call->ticket, call, status);
}

PLAIN_HOOK(completed) {
    for (int i = 0; i < call->watched; i++) complete(call, i, i);
}

HOOK(completed_if, int flag) {
    if (flag) scope_mpi_on_completed(call);
}

HOOK(completed_one, int index) {
    if (index == MPI_UNDEFINED) return;
    complete(call, index - scope_mpi_constants[call->binding].first_of_any, 0);
}

HOOK(completed_one_if, int flag, int index) {
    if (flag) scope_mpi_on_completed_one(call, index);
}

HOOK(completed_some, int count, const void *indices) {
    if (count == MPI_UNDEFINED) return;
    const int first = scope_mpi_constants[call->binding].first_of_some;
    for (int i = 0; i < count; i++) complete(call, int_at(call, indices, i) - first, i);
}
