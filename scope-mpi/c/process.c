/* How this library came into the process. Both mistakes here would otherwise be silent. */

#define _GNU_SOURCE
#include "process.h"

#ifdef __linux__

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The file that holds this code. */
static const char *own_file(void) {
    static const char marker;
    Dl_info info;
    return dladdr(&marker, &info) && info.dli_fname ? info.dli_fname : "";
}

static size_t round_up(size_t size, size_t alignment) {
    return (size + alignment - 1) / alignment * alignment;
}

/* Every copy of the recorder leaves an ELF note, which survives static linking and stripping. */
static bool has_recorder_note(const char *notes, size_t size, size_t alignment) {
    static const char OWNER[] = "scope";
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) + sizeof OWNER <= size;) {
        ElfW(Nhdr) note;
        memcpy(&note, notes + at, sizeof note);
        at += sizeof note;
        if (note.n_namesz == sizeof OWNER && !memcmp(notes + at, OWNER, sizeof OWNER)) return true;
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

static bool is_preloaded(const char *file) {
    const char *slash = strrchr(file, '/'), *name = slash ? slash + 1 : file;
    const char *preloads = getenv("LD_PRELOAD");
    return preloads && strstr(name, ".so") && strstr(preloads, name);
}

bool scope_mpi_is_second_recorder(void) {
    const char *own = own_file();
    return is_preloaded(own) && dl_iterate_phdr(is_other_recorder, (void *)own);
}

/* If MPI's library comes first, no wrapper is ever called, so this cannot wait for MPI_Init. */
__attribute__((constructor)) static void warn_if_linked_after_mpi(void) {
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
