/* The hooks that routines.txt names. They see C handles, whatever binding the program used.
 * Only arrays stay in the binding's layout. */

#ifndef SCOPE_MPI_HOOKS_H
#define SCOPE_MPI_HOOKS_H

#include "call.h"

#define HOOK(name, ...) void scope_mpi_on_##name(struct call *call, __VA_ARGS__)
#define PLAIN_HOOK(name) void scope_mpi_on_##name(struct call *call)

#pragma GCC visibility push(hidden)

/* lifecycle.c */
void scope_mpi_on_initializing(void);
void scope_mpi_on_finalizing_if_nested(void);
void scope_mpi_on_aborting(void);
PLAIN_HOOK(initialized);
PLAIN_HOOK(finalizing);
PLAIN_HOOK(finalized);

/* messages.c. The first two qualify the hook that follows them. */
HOOK(nonblocking, MPI_Request request);
HOOK(persistent, MPI_Request request);
HOOK(send, MPI_Count count, MPI_Datatype type, int dest, int tag, MPI_Comm comm);
HOOK(received, int source, int tag, MPI_Comm comm);
HOOK(received_if, int flag, int source, int tag, MPI_Comm comm);
HOOK(probed, MPI_Comm comm);
HOOK(probed_if, int flag, MPI_Comm comm);
HOOK(will_receive, int source, int tag, MPI_Comm comm);
HOOK(will_exchange, MPI_Count count, MPI_Datatype type, int source, int tag, MPI_Comm comm);

/* requests.c */
HOOK(other_request, MPI_Request request);
HOOK(free_request, MPI_Request request);
HOOK(cancel, MPI_Request request);
HOOK(start, MPI_Request request);
HOOK(start_all, int count, const void *requests);
HOOK(watch, MPI_Request request);
HOOK(watch_all, int count, const void *requests);
PLAIN_HOOK(completed);
HOOK(completed_if, int flag);
HOOK(seen_if, int flag);
HOOK(completed_one, int index);
HOOK(completed_one_if, int flag, int index);
HOOK(completed_some, int count, const void *indices);

/* collectives.c */
HOOK(barrier, MPI_Comm comm);
HOOK(broadcast, MPI_Count count, MPI_Datatype type, int root, MPI_Comm comm);
HOOK(reduce, MPI_Count count, MPI_Datatype type, int root, MPI_Comm comm);
HOOK(allreduce, MPI_Count count, MPI_Datatype type, MPI_Comm comm);
HOOK(reduce_scatter, const void *counts, MPI_Datatype type, MPI_Comm comm);
HOOK(reduce_scatter_block, MPI_Count count, MPI_Datatype type, MPI_Comm comm);
HOOK(scan, MPI_Count count, MPI_Datatype type, MPI_Comm comm);
HOOK(gather, const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, MPI_Count recvcount,
     MPI_Datatype recvtype, int root, MPI_Comm comm);
HOOK(gatherv, const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
     const void *recvcounts, MPI_Datatype recvtype, int root, MPI_Comm comm);
HOOK(scatter, MPI_Count count, MPI_Datatype type, int root, MPI_Comm comm);
HOOK(scatterv, const void *counts, MPI_Datatype type, int root, MPI_Comm comm);
HOOK(allgather, const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
     MPI_Count recvcount, MPI_Datatype recvtype, MPI_Comm comm);
HOOK(allgatherv, const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
     const void *recvcounts, MPI_Datatype recvtype, MPI_Comm comm);
HOOK(alltoall, const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, MPI_Count recvcount,
     MPI_Datatype recvtype, MPI_Comm comm);
HOOK(alltoallv, const void *sendbuf, const void *sendcounts, MPI_Datatype sendtype,
     const void *recvcounts, MPI_Datatype recvtype, MPI_Comm comm);
HOOK(alltoallw, const void *sendbuf, const void *sendcounts, const void *sendtypes,
     const void *recvcounts, const void *recvtypes, MPI_Comm comm);
HOOK(neighbor_allgather, MPI_Count count, MPI_Datatype type, MPI_Comm comm);
HOOK(neighbor_alltoall, MPI_Count count, MPI_Datatype type, MPI_Comm comm);
HOOK(neighbor_alltoallv, const void *counts, MPI_Datatype type, MPI_Comm comm);
HOOK(neighbor_alltoallw, const void *counts, const void *types, MPI_Comm comm);

/* communicators.c */
HOOK(duplicated, MPI_Comm parent, MPI_Comm comm);
HOOK(derived, MPI_Comm parent, MPI_Comm comm);
HOOK(created, MPI_Comm comm);
HOOK(named, MPI_Comm comm);
HOOK(free_communicator, MPI_Comm comm);

/* transfers.c */
HOOK(window_created, MPI_Comm comm, MPI_Win win);
HOOK(free_window, MPI_Win win);
HOOK(fence, MPI_Win win);
HOOK(put, MPI_Count count, MPI_Datatype type, int target, MPI_Win win);
HOOK(put_unless_no_op, MPI_Count count, MPI_Datatype type, MPI_Op op, int target, MPI_Win win);
HOOK(get, MPI_Count count, MPI_Datatype type, int target, MPI_Win win);
HOOK(fetch, MPI_Datatype type, MPI_Op op, int target, MPI_Win win);
HOOK(swap, MPI_Datatype type, int target, MPI_Win win);
HOOK(file_opened, MPI_Comm comm, MPI_File file);
HOOK(close_file, MPI_File file);
HOOK(together, MPI_File file);
HOOK(read, MPI_Count count, MPI_Datatype type, MPI_File file);
HOOK(has_read, MPI_File file);
HOOK(write, MPI_Count count, MPI_Datatype type, MPI_File file);

/* waiting.c */
HOOK(for_message, int source, int tag, MPI_Comm comm);
HOOK(for_receiver, int dest, int tag, MPI_Comm comm);
HOOK(for_request, MPI_Request request);
HOOK(for_all_requests, int count, const void *requests);
HOOK(for_any_request, int count, const void *requests);
HOOK(for_all_ranks, MPI_Comm comm);
HOOK(for_some_ranks, MPI_Comm comm);
HOOK(for_window, MPI_Win win);
HOOK(for_file, MPI_File file);
PLAIN_HOOK(for_the_end);

#pragma GCC visibility pop

#endif
