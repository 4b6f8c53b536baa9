/* One-sided communication and files. To the tracker, a window or a file is one more communicator. */

#include "hooks.h"

HOOK(window_created, MPI_Comm comm, MPI_Win win) {
    scope_mpi_on_barrier(call, comm);
    scope_mpi_open(KEY(comm), KEY(win), "a window");
}

HOOK(fence, MPI_Win win) {
    (void)call;
    scope_mpi_meet(KEY(win));
}

HOOK(free_window, MPI_Win win) {
    scope_mpi_on_fence(call, win);
    scope_mpi_free_communicator(KEY(win));
}

static void access_window(enum transfer transfer, MPI_Count count, MPI_Datatype type, int target,
                          MPI_Win win) {
    if (target == MPI_PROC_NULL) return;
    scope_mpi_transfer(transfer, KEY(win), (struct envelope){target, 0, scope_mpi_bytes(count, type)});
}

HOOK(put, MPI_Count count, MPI_Datatype type, int target, MPI_Win win) {
    (void)call;
    access_window(TRANSFER_PUT, count, type, target, win);
}

HOOK(get, MPI_Count count, MPI_Datatype type, int target, MPI_Win win) {
    (void)call;
    access_window(TRANSFER_GET, count, type, target, win);
}

/* With MPI_NO_OP, the count and the type can be anything. */
HOOK(put_unless_no_op, MPI_Count count, MPI_Datatype type, MPI_Op op, int target, MPI_Win win) {
    if (op != MPI_NO_OP) scope_mpi_on_put(call, count, type, target, win);
}

HOOK(fetch, MPI_Datatype type, MPI_Op op, int target, MPI_Win win) {
    scope_mpi_on_put_unless_no_op(call, 1, type, op, target, win);
    scope_mpi_on_get(call, 1, type, target, win);
}

HOOK(swap, MPI_Datatype type, int target, MPI_Win win) {
    scope_mpi_on_fetch(call, type, MPI_REPLACE, target, win);
}

HOOK(file_opened, MPI_Comm comm, MPI_File file) {
    scope_mpi_on_barrier(call, comm);
    scope_mpi_open(KEY(comm), KEY(file), "a file");
}

HOOK(together, MPI_File file) {
    (void)call;
    scope_mpi_meet(KEY(file));
}

HOOK(close_file, MPI_File file) {
    scope_mpi_on_together(call, file);
    scope_mpi_free_communicator(KEY(file));
}

static void access_file(enum transfer transfer, uint64_t bytes, MPI_File file) {
    scope_mpi_transfer(transfer, KEY(file), (struct envelope){-1, 0, bytes});
}

HOOK(write, MPI_Count count, MPI_Datatype type, MPI_File file) {
    (void)call;
    access_file(TRANSFER_WRITE, scope_mpi_bytes(count, type), file);
}

HOOK(read, MPI_Count count, MPI_Datatype type, MPI_File file) {
    (void)call;
    access_file(TRANSFER_READ, scope_mpi_bytes(count, type), file);
}

/* At the end of a file, that is less than was asked for. */
HOOK(has_read, MPI_File file) {
    MPI_Status room;
    const MPI_Status *status = scope_mpi_status_at(call, 0, &room);
    if (status) access_file(TRANSFER_READ, scope_mpi_bytes_in(status), file);
}
