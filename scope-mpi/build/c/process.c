/* How this library came into the process. The mistakes here would otherwise be silent. */

#define _GNU_SOURCE
#include "process.h"

#ifdef __linux__

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

/* The file that holds this code. */
static const char *own_file(void) {
    static const char marker;
    Dl_info info;
    return dladdr(&marker, &info) && info.dli_fname ? info.dli_fname : "";
}

static size_t round_up(size_t size, size_t alignment) {
    return (size + alignment - 1) / alignment * alignment;
}

/* Every copy of the recorder leaves an ELF note, which survives static linking and stripping. It is
   written in scope/src/session/copies.rs. The first release's has the shorter name. */
static bool is_recorders_name(const char *name, size_t size) {
    static const char OURS[] = "scope-copy", FIRST[] = "scope";
    return (size == sizeof OURS && !memcmp(name, OURS, size)) ||
           (size == sizeof FIRST && !memcmp(name, FIRST, size));
}

static bool has_recorder_note(const char *notes, size_t size, size_t alignment) {
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
        ElfW(Nhdr) note;
        memcpy(&note, notes + at, sizeof note);
        at += sizeof note;
        if (note.n_namesz <= size - at && is_recorders_name(notes + at, note.n_namesz)) return true;
        at = round_up(round_up(at + note.n_namesz, alignment) + note.n_descsz, alignment);
    }
    return false;
}

static int is_other_recorder(struct dl_phdr_info *object, size_t size, void *own) {
    (void)size;
    if (!strcmp(object->dlpi_name, own)) return 0;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type != PT_NOTE) continue;
        const char *notes = (const char *)(object->dlpi_addr + segment->p_vaddr);
        if (has_recorder_note(notes, segment->p_memsz, segment->p_align == 8 ? 8 : 4)) return 1;
    }
    return 0;
}

static const char *base_name(const char *file) {
    const char *slash = strrchr(file, '/');
    return slash ? slash + 1 : file;
}

static bool is_preloaded(const char *file) {
    const char *name = base_name(file), *preloads = getenv("LD_PRELOAD");
    return preloads && strstr(name, ".so") && strstr(preloads, name);
}

/* Returns whether LD_PRELOAD named `file`. */
static bool stop_preloading(const char *file) {
    const char *preloads = getenv("LD_PRELOAD");
    if (!preloads) return false;
    char *all = strdup(preloads), *kept = calloc(strlen(preloads) + 1, 1), *rest = all;
    bool found = false;
    for (char *entry; all && kept && (entry = strtok_r(rest, ": ", &rest));) {
        if (!strcmp(base_name(entry), base_name(file))) {
            found = true;
        } else {
            strcat(*kept ? strcat(kept, ":") : kept, entry);
        }
    }
    found = found && setenv("LD_PRELOAD", kept, 1) == 0;
    free(all);
    free(kept);
    return found;
}

void scope_mpi_restart_without_us(char **argv, const char *notice) {
    char program[PATH_MAX] = "";
    /* AT_BASE is 0 when the loader itself was run, and argv then no longer fits the executable. */
    if (!getauxval(AT_BASE) || readlink("/proc/self/exe", program, sizeof program - 1) < 0) return;
    if (!stop_preloading(own_file())) return;
    fputs(notice, stderr);
    execv(program, argv);
}

bool scope_mpi_is_second_recorder(void) {
    const char *own = own_file();
    return is_preloaded(own) && dl_iterate_phdr(is_other_recorder, (void *)own);
}

/* If MPI's library comes first, no wrapper is ever called, so this cannot wait for MPI_Init. */
__attribute__((constructor)) static void warn_if_linked_after_mpi(void) {
    /* libscope_preload is only making sure that we can be loaded. */
    if (getenv("SCOPE_RUN_TRIAL")) return;
    Dl_info wrapper, original;
    if (strstr(own_file(), "libscope_mpi") && dladdr(dlsym(RTLD_DEFAULT, "MPI_Init"), &wrapper) &&
        dladdr(dlsym(RTLD_DEFAULT, "PMPI_Init"), &original) &&
        wrapper.dli_fbase == original.dli_fbase) {
        fputs("scope: MPI calls are not recorded, because libscope_mpi was linked after MPI's own "
              "library; put -lscope_mpi first\n",
              stderr);
    }
}

#else

bool scope_mpi_is_second_recorder(void) { return false; }

#endif
