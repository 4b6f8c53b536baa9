/* Keeps libscope_mpi.so in a program that names it ahead of its own sources.
 *
 * With --as-needed, which many compilers pass, the linker drops a library that nothing before it
 * has used. All that comes before is the C runtime's start file, and the one function that this
 * calls is __libc_start_main. So the library defines that, and passes it straight on. */

#define _GNU_SOURCE
#include <stdlib.h>

#ifdef __GLIBC__
#include <dlfcn.h>

/* It has up to seven arguments, by architecture, and each fits a pointer. */
typedef int start(void *, void *, void *, void *, void *, void *, void *);

int __libc_start_main(void *a, void *b, void *c, void *d, void *e, void *f, void *g) {
    return ((start *)dlsym(RTLD_NEXT, "__libc_start_main"))(a, b, c, d, e, f, g);
}
#endif
