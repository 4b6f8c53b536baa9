/* Stacks that are hard to unwind, on threads that are hard to find. */
#include "work.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>

void through_fortran(void (*callback)(void), int length);

static pthread_barrier_t started;
static volatile int sink;

APART static void *early_thread(void *unused) {
    pthread_barrier_wait(&started);
    burn(100);
    return unused;
}

APART static void *late_thread(void *unused) {
    await_sampler();
    burn(100);
    return unused;
}

APART static void under_large_frame(void) { burn(100); }

APART static void large_frame(void) {
    volatile char array[3 << 20];
    array[sink] = 1;
    under_large_frame();
    sink = array[sink] - 1;
}

APART static void under_aligned_frame(volatile char *a, volatile char *b) {
    *a = *b = 0;
    burn(100);
}

/* With arguments on the stack too, its frame can be found only by a DWARF expression. */
APART static void aligned_frame(int length, int b, int c, int d, int e, int f, int g, int h, int i) {
    _Alignas(64) volatile char vector[64];
    volatile char varying[length];
    under_aligned_frame(vector, varying);
    sink = b + c + d + e + f + g + h + i;
}

APART static void from_fortran(void) { burn(100); }

APART static int compare(const void *a, const void *b) {
    burn(100);
    return a > b;
}

APART static void sorts(void) { qsort((int[]){2, 1}, 2, sizeof(int), compare); }

APART static void in_handler(int signal) {
    (void)signal;
    burn(100);
}

APART static void raises(void) { raise(SIGUSR1); }

APART static void too_deep(int depth) {
    if (depth == 0) burn(100); else too_deep(depth - 1);
}

APART static void opens(const char *path, const char *name) {
    void *library = dlopen(path, RTLD_NOW);
    CHECK(library != NULL);
    void (*work)(void);
    *(void **)&work = dlsym(library, name);
    /* Once while the sampler may know nothing of the library, and once when it must. */
    work();
    await_sampler();
    work();
    await_sampler();
    dlclose(library);
}

void without_tables(void);

int main(void) {
    pthread_t early, late;
    pthread_barrier_init(&started, NULL, 2);
    pthread_create(&early, NULL, early_thread, NULL);
    CHECK(scope_init("traces/run", 0) == 0);
    pthread_barrier_wait(&started);
    pthread_join(early, NULL);
    pthread_create(&late, NULL, late_thread, NULL);
    pthread_join(late, NULL);
    await_sampler();

    large_frame();
    aligned_frame(100, 0, 0, 0, 0, 0, 0, 0, 0);
    through_fortran(from_fortran, 1000);
    sorts();
    signal(SIGUSR1, in_handler);
    raises();
    without_tables();
    /* The second is loaded where the first was. */
    opens("./first.so", "first_plugin");
    opens("./second.so", "second_plugin");
    /* Last, because a few such stacks take all the room that a thread has for its samples. */
    too_deep(2000);
    return scope_finalize();
}
