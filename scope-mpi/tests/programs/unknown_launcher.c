/* Hides the launcher's rank from the wrappers, and not from MPI, which needs it. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <string.h>
#include <unistd.h>

char *getenv(const char *name) {
    Dl_info caller;
    if (strstr(name, "RANK") && dladdr(__builtin_return_address(0), &caller) &&
        strstr(caller.dli_fname, "libscope_mpi")) {
        return NULL;
    }
    size_t length = strlen(name);
    for (char **entry = environ; *entry; entry++) {
        if (!strncmp(*entry, name, length) && (*entry)[length] == '=') return *entry + length + 1;
    }
    return NULL;
}

int main(void) {
    MPI_Init(NULL, NULL);
    return MPI_Finalize();
}
