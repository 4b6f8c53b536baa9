/* MPI_Init, MPI_Finalize and MPI_Abort. */

#include "bindings.h"
#include "family.h"
#include "hooks.h"
#include "process.h"
#include "tracker.h"

#include <stdio.h>

/* In fortran/. Each calls the function below. */
HIDDEN void scope_mpi_learn_f77(void);
HIDDEN void scope_mpi_learn_f08(void);

HIDDEN void scope_mpi_set_constants(int binding, const void *in_place, const void *status_ignore,
                                    const void *statuses_ignore, int first_of_any,
                                    int first_of_some) {
    scope_mpi_constants[binding] =
        (struct constants){in_place, status_ignore, statuses_ignore, first_of_any, first_of_some};
}

__attribute__((constructor)) static void on_load(void) { scope_mpi_loaded(); }

void scope_mpi_on_initializing(void) {
    static bool seen;
    if (seen) return;
    seen = true;
    scope_mpi_require_own_family();
    scope_mpi_aside = scope_mpi_is_second_recorder();
    if (scope_mpi_aside) {
        fputs("scope: this program has a recorder of its own, so the preloaded libscope_mpi steps "
              "aside; to record MPI calls, link the program with it (in Rust, with scope-mpi)\n",
              stderr);
    } else {
        scope_mpi_start_session();
    }
}

PLAIN_HOOK(initialized) {
    (void)call;
#if HAVE_F77
    scope_mpi_learn_f77();
#endif
#if HAVE_F08
    scope_mpi_learn_f08();
#endif
    int rank, size, threading, length;
    char host[MPI_MAX_PROCESSOR_NAME + 1] = "";
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &size);
    PMPI_Query_thread(&threading);
    PMPI_Get_processor_name(host, &length);
    scope_mpi_connect(KEY(MPI_COMM_WORLD), rank, size, threading == MPI_THREAD_MULTIPLE,
                      scope_mpi_library(), host);
}

PLAIN_HOOK(finalizing) {
    (void)call;
    scope_mpi_disconnect();
}

/* An error handler may call MPI_Finalize, or leave its call by an exception or a jump. The other
 * hooks then no longer run, but the other ranks still wait for this one's part. */
void scope_mpi_on_finalizing_if_nested(void) {
    if (scope_mpi_is_in_call()) scope_mpi_disconnect();
}

/* Writing only now keeps the other ranks from waiting for it in their own MPI_Finalize. */
PLAIN_HOOK(finalized) {
    scope_mpi_end_call(&call->timing);
    scope_mpi_finish_session();
}

void scope_mpi_on_aborting(void) {
    if (!scope_mpi_aside) scope_mpi_save();
}
