/* Point-to-point messages. */

#include "hooks.h"
#include "tracker.h"

/* What status number `index` of the call that `timing` is part of says was received. */
HIDDEN struct envelope scope_mpi_read_status(const struct timing *timing, int index,
                                             bool may_be_cancelled) {
    MPI_Status room;
    const MPI_Status *status = scope_mpi_status_at((const struct call *)timing, index, &room);
    if (!status) return (struct envelope){RANK_UNSEEN, 0, 0};
    int cancelled = 0;
    if (may_be_cancelled) PMPI_Test_cancelled(status, &cancelled);
    if (cancelled || status->MPI_SOURCE < 0) return (struct envelope){-1, 0, 0};
    return (struct envelope){status->MPI_SOURCE, status->MPI_TAG, scope_mpi_bytes_in(status)};
}

HOOK(nonblocking, MPI_Request request) {
    call->mode = MODE_NONBLOCKING;
    call->request = KEY(request);
}

HOOK(persistent, MPI_Request request) {
    call->mode = MODE_PERSISTENT;
    call->request = KEY(request);
}

HOOK(send, MPI_Count count, MPI_Datatype type, int dest, int tag, MPI_Comm comm) {
    if (dest != MPI_PROC_NULL) {
        struct envelope envelope = {dest, tag, scope_mpi_bytes(count, type)};
        scope_mpi_send(call->mode, call->request, KEY(comm), envelope);
    } else if (call->mode != MODE_BLOCKING) {
        scope_mpi_other_request(call->request);
    }
}

HOOK(received, int source, int tag, MPI_Comm comm) {
    if (source != MPI_PROC_NULL) scope_mpi_receive(&call->timing, KEY(comm), addressed(source, tag));
}

HOOK(received_if, int flag, int source, int tag, MPI_Comm comm) {
    if (flag) scope_mpi_on_received(call, source, tag, comm);
}

HOOK(probed, MPI_Comm comm) { scope_mpi_probe(&call->timing, KEY(comm)); }

HOOK(probed_if, int flag, MPI_Comm comm) {
    if (flag) scope_mpi_on_probed(call, comm);
}

HOOK(will_receive, int source, int tag, MPI_Comm comm) {
    if (source == MPI_PROC_NULL) {
        scope_mpi_other_request(call->request);
    } else {
        scope_mpi_post_receive(call->mode, call->request, KEY(comm), addressed(source, tag), false);
    }
}

/* MPICH 4.0 leaves the status of MPI_Isendrecv unset, so the arguments are the better source. */
HOOK(will_exchange, MPI_Count count, MPI_Datatype type, int source, int tag, MPI_Comm comm) {
    if (source < 0 || tag < 0) {
        scope_mpi_on_will_receive(call, source, tag, comm);
    } else {
        struct envelope known = {source, tag, scope_mpi_bytes(count, type)};
        scope_mpi_post_receive(call->mode, call->request, KEY(comm), known, true);
    }
}
