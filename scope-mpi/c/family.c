/* Whether the program's MPI is of the family that the wrappers were built for. Open MPI and MPICH
 * give handles different sizes, so a call meant for the other cannot even be passed on. */

#define _GNU_SOURCE
#include "family.h"
#include "process.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __GLIBC__
#include <dlfcn.h>
#include <link.h>
#endif

#define MISMATCH                                                                                   \
    "scope: libscope_mpi was built for another MPI than this program's (%.200s); "                 \
    "build it again with this program's MPICC and MPIFC"

typedef int get_version(char *text, int *length);

/* The text lasts until the next call. */
static const char *describe(get_version *get) {
    /* Another MPI than the one in mpi.h may write more than MPI_MAX_LIBRARY_VERSION_STRING. */
    static char text[MPI_MAX_LIBRARY_VERSION_STRING + 8192];
    int length;
    get(text, &length);
    text[strcspn(text, "\n")] = '\0';
    return text;
}

const char *scope_mpi_library(void) { return describe(PMPI_Get_library_version); }

static const char *if_foreign(const char *description) {
    const bool is_open_mpi = strstr(description, "Open MPI") != NULL;
#ifdef OPEN_MPI
    return !is_open_mpi && strstr(description, "MPICH") ? description : NULL;
#else
    return is_open_mpi ? description : NULL;
#endif
}

/* The description of a loaded MPI of the other family, or null. */
static const char *foreign_library(void) {
    const char *found = if_foreign(scope_mpi_library());
#ifdef __GLIBC__
    /* A Fortran program reaches MPI's C library only through another one, so the loader prefers
     * the MPI that the wrappers brought along. Each library has to be asked. */
    for (struct link_map *file = _r_debug.r_map; file && !found; file = file->l_next) {
        if (!strstr(file->l_name, "libmpi")) continue;
        void *library = dlopen(file->l_name, RTLD_LAZY | RTLD_NOLOAD);
        if (!library) continue;
        get_version *get = (get_version *)dlsym(library, "PMPI_Get_library_version");
        if (get) found = if_foreign(describe(get));
        dlclose(library);
    }
#endif
    return found;
}

void scope_mpi_require_own_family(void) {
    const char *foreign = foreign_library();
    if (!foreign) return;
    fprintf(stderr, MISMATCH "\n", foreign);
    exit(EXIT_FAILURE);
}

#ifdef __GLIBC__
/* Only glibc hands a constructor the program's arguments. */
__attribute__((constructor)) static void leave_a_foreign_program(int argc, char **argv) {
    (void)argc;
    const char *foreign = getenv("LD_PRELOAD") ? foreign_library() : NULL;
    if (!foreign) return;
    char notice[512];
    snprintf(notice, sizeof notice, MISMATCH ". Running without it\n", foreign);
    scope_mpi_restart_without_us(argv, notice);
}
#endif
