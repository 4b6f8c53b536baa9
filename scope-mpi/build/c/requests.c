/* Starting and completing requests. */

#include "hooks.h"
#include "tracker.h"

#include <stdlib.h>

HOOK(other_request, MPI_Request request) {
    (void)call;
    scope_mpi_other_request(KEY(request));
}

/* A receive that is freed takes its message all the same, and may have it already. */
HOOK(free_request, MPI_Request request) {
    if (scope_mpi_is_receiving(KEY(request))) {
        int is_complete = 0;
        call->binding = BINDING_C;
        call->statuses = call->inline_statuses;
        PMPI_Request_get_status(request, &is_complete, &call->inline_statuses->c);
        scope_mpi_on_watch(call, request);
        scope_mpi_on_seen_if(call, is_complete);
    }
    scope_mpi_free_request(KEY(request));
}

HOOK(cancel, MPI_Request request) {
    (void)call;
    scope_mpi_cancel_request(KEY(request));
}

HOOK(start, MPI_Request request) {
    (void)call;
    scope_mpi_start_request(KEY(request));
}

HOOK(start_all, int count, const void *requests) {
    for (int i = 0; i < count; i++) scope_mpi_start_request(KEY(request_at(call, requests, i)));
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
    for (int i = 0; i < call->watched; i++) call->requests[i] = KEY(request_at(call, requests, i));
}

/* After MPI_ERR_IN_STATUS, the requests that had not got that far say so. */
static bool is_pending(const struct call *call, int index) {
    MPI_Status room;
    const MPI_Status *status = scope_mpi_status_at(call, index, &room);
    return status && status->MPI_ERROR == MPI_ERR_PENDING;
}

static void complete(struct call *call, int index, int status) {
    if (index < 0 || index >= call->watched) return;
    if (call->requests[index] == KEY(MPI_REQUEST_NULL)) return;
    if (call->error == MPI_ERR_IN_STATUS && is_pending(call, status)) return;
    scope_mpi_complete(&call->timing, call->requests[index], call->ticket, status, false);
}

HOOK(seen_if, int flag) {
    if (flag) scope_mpi_complete(&call->timing, call->requests[0], call->ticket, 0, true);
}

PLAIN_HOOK(completed) {
    for (int i = 0; i < call->watched; i++) complete(call, i, i);
}

HOOK(completed_if, int flag) {
    if (flag) scope_mpi_on_completed(call);
}

HOOK(completed_one, int index) {
    if (index == MPI_UNDEFINED) return;
    const int first = results_are_lost(call) ? 0 : scope_mpi_constants[call->binding].first_of_any;
    complete(call, index - first, 0);
}

HOOK(completed_one_if, int flag, int index) {
    if (flag) scope_mpi_on_completed_one(call, index);
}

HOOK(completed_some, int count, const void *indices) {
    if (count == MPI_UNDEFINED) return;
    const int first = results_are_lost(call) ? 0 : scope_mpi_constants[call->binding].first_of_some;
    for (int i = 0; i < count; i++) complete(call, int_at(call, indices, i) - first, i);
}
