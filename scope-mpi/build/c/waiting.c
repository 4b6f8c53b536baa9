/* What a call is about to wait for, so that a job that hangs in it can be explained.
 *
 * MPI has not checked the arguments yet. Asking it about one could turn an error that the program
 * handles into a fatal one, so nothing here does. */

#include "hooks.h"

static const struct envelope NOBODY = {-1, -1, 0};

HOOK(for_message, int source, int tag, MPI_Comm comm) {
    if (source == MPI_PROC_NULL) return;
    scope_mpi_await(&call->timing, NEED_MESSAGE, KEY(comm), addressed(source, tag));
}

HOOK(for_receiver, int dest, int tag, MPI_Comm comm) {
    if (dest == MPI_PROC_NULL) return;
    scope_mpi_await(&call->timing, NEED_RECEIVER, KEY(comm), addressed(dest, tag));
}

static void for_request(struct call *call, MPI_Request request, bool is_one_of) {
    if (request != MPI_REQUEST_NULL) scope_mpi_await_request(&call->timing, KEY(request), is_one_of);
}

HOOK(for_request, MPI_Request request) { for_request(call, request, false); }

HOOK(for_all_requests, int count, const void *requests) {
    for (int i = 0; requests && i < count; i++) for_request(call, request_at(call, requests, i), false);
}

HOOK(for_any_request, int count, const void *requests) {
    for (int i = 0; requests && i < count; i++) for_request(call, request_at(call, requests, i), true);
}

HOOK(for_all_ranks, MPI_Comm comm) {
    scope_mpi_await(&call->timing, NEED_ALL_RANKS, KEY(comm), NOBODY);
}

HOOK(for_some_ranks, MPI_Comm comm) {
    scope_mpi_await(&call->timing, NEED_SOME_RANKS, KEY(comm), NOBODY);
}

HOOK(for_window, MPI_Win win) { scope_mpi_await(&call->timing, NEED_SOME_RANKS, KEY(win), NOBODY); }

HOOK(for_file, MPI_File file) { scope_mpi_await(&call->timing, NEED_SOME_RANKS, KEY(file), NOBODY); }

PLAIN_HOOK(for_the_end) {
    (void)call;
    scope_mpi_await_end();
}
