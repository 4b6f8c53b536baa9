/* Point-to-point messages. */

#include "hooks.h"
#include "ledger.h"

static const struct envelope NO_MESSAGE = {-1, 0, 0};

/* What the call's status number `index` says was received. */
HIDDEN struct envelope scope_mpi_read_status(const struct call *call, int index) {
    if (!call->statuses) return NO_MESSAGE;
    MPI_Status converted;
    const MPI_Status *status = &converted;
    if (call->binding == BINDING_C) {
        status = (const MPI_Status *)call->statuses + index;
    } else {
        const size_t length = sizeof(MPI_Status) / sizeof(int);
        PMPI_Status_f2c((MPI_Fint *)call->statuses + length * (size_t)index, &converted);
    }

    int cancelled = 0;
    PMPI_Test_cancelled(status, &cancelled);
    if (cancelled || status->MPI_SOURCE < 0) return NO_MESSAGE;
    /* The receive's own datatype may have been freed by now. */
    MPI_Count bytes = 0;
    PMPI_Get_elements_x(status, MPI_BYTE, &bytes);
    return (struct envelope){status->MPI_SOURCE, status->MPI_TAG, bytes > 0 ? (uint64_t)bytes : 0};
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

static void found(struct call *call, MPI_Comm comm, bool only_probed) {
    struct envelope envelope = scope_mpi_read_status(call, 0);
    if (envelope.rank >= 0) scope_mpi_receive(KEY(comm), envelope, only_probed);
}

HOOK(received, MPI_Comm comm) { found(call, comm, false); }

HOOK(received_if, int flag, MPI_Comm comm) {
    if (flag) found(call, comm, false);
}

HOOK(probed, MPI_Comm comm) { found(call, comm, true); }

HOOK(will_receive, int source, MPI_Comm comm) {
    if (source == MPI_PROC_NULL) {
        scope_mpi_other_request(call->request);
    } else {
        scope_mpi_post_receive(call->mode, call->request, KEY(comm), NO_MESSAGE);
    }
}

/* MPICH 4.0 leaves the status of MPI_Isendrecv unset, so the arguments are the better source. */
HOOK(will_exchange, MPI_Count count, MPI_Datatype type, int source, int tag, MPI_Comm comm) {
    if (source < 0 || tag < 0) {
        scope_mpi_on_will_receive(call, source, comm);
    } else {
        struct envelope known = {source, tag, scope_mpi_bytes(count, type)};
        scope_mpi_post_receive(call->mode, call->request, KEY(comm), known);
    }
}
