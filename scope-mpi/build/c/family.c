/* Whether the program's MPI is the one that the wrappers were built for. Open MPI, MPICH and the
 * standard ABI give handles different sizes or values, so a call meant for another cannot even be
 * passed on. Intel MPI and MVAPICH share MPICH's handles, but not all of its Fortran constants. */

#define _GNU_SOURCE
#include "family.h"
#include "abi.h"
#include "bindings.h"
#include "process.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __GLIBC__
#include <dlfcn.h>
#include <link.h>

/* `scope run` reads this note to choose among builds, without loading any. */
#define OWNER "scope-mpi"
#define WRAPS PRODUCT "\n" VERSION
__attribute__((used, section(".note.scope-mpi"), aligned(4))) static const struct {
    ElfW(Nhdr) header;
    char owner[(sizeof OWNER + 3) / 4 * 4], wraps[(sizeof WRAPS + 3) / 4 * 4];
} note = {{sizeof OWNER, sizeof WRAPS, 1}, OWNER, WRAPS};
#endif

#define MISMATCH                                                                                   \
    "scope: libscope_mpi was built for another MPI (" BUILT_FOR ") than this program's (%.200s); " \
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

static bool is_another_product(const char *description) {
    if (*PRODUCT) return !strstr(description, PRODUCT);
    if (STANDARD_ABI) return false;
    /* A vendor's own variant, or an MPI that could not be asked for its name. */
#ifdef OPEN_MPI
    return strstr(description, "MPICH") || strstr(description, "MVAPICH") ||
           strstr(description, "Intel(R) MPI");
#else
    return strstr(description, "Open MPI") != NULL;
#endif
}

/* The description or the file of a loaded MPI that the wrappers do not fit, or null. */
static const char *foreign_library(void) {
#ifdef __GLIBC__
    /* A Fortran program reaches MPI's C library only through another one, so the loader prefers
     * the MPI that the wrappers brought along. Each library has to be asked. */
    get_version *first = NULL;
    for (struct link_map *file = _r_debug.r_map; file; file = file->l_next) {
        if (!strstr(file->l_name, "libmpi")) continue;
        void *library = dlopen(file->l_name, RTLD_LAZY | RTLD_NOLOAD);
        if (!library) continue;
        get_version *get = (get_version *)dlsym(library, "PMPI_Get_library_version");
        dlclose(library);
        Dl_info owner;
        if (!get || !dladdr((void *)get, &owner)) continue;

        if (!first) first = get;
        const char *description = describe(get);
        const bool has_standard_abi = strstr(owner.dli_fname, "libmpi_abi") != NULL;
        if (is_another_product(description)) return description;
        if (has_standard_abi != STANDARD_ABI) return owner.dli_fname;
        /* Two releases of one product, whose libraries have different names. */
        if (get != first && *PRODUCT) {
            if (!strstr(description, VERSION)) return description;
            if (!strstr(description = describe(first), VERSION)) return description;
        }
    }
#endif
    const char *description = scope_mpi_library();
    return is_another_product(description) ? description : NULL;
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
