/* Four lines share the time about 8 : 4 : 2 : 1, and the program prints the CPU time of each. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "scope.h"

enum { LINES = 4, TURNS = 160000 };

static double spent[LINES];
static int lines[LINES];
static char buffer[1 << 16];
static void *(*volatile fill)(void *, int, size_t) = memset;

static double cpu_seconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* All of a macro's code belongs to the line that uses it. */
#define TIMED(index, turns, work)                      \
    do {                                               \
        spent[index] -= cpu_seconds();                 \
        for (volatile int i = 0; i < (turns); i++) {   \
            work;                                      \
        }                                              \
        spent[index] += cpu_seconds();                 \
        lines[index] = __LINE__;                       \
    } while (0)

static inline __attribute__((always_inline)) void inlined(void) {
    TIMED(1, 40 * TURNS, (void)0);
}

static __attribute__((noipa)) void kernel(void) {
    TIMED(0, 80 * TURNS, (void)0);
    inlined();
    TIMED(2, TURNS / 40, fill(buffer, i, sizeof buffer));
}

int main(void) {
    if (scope_init("traces/run", 0) != 0) return 1;
    int region = scope_region("solve");
    while (cpu_seconds() < 1.5) {
        scope_begin(region);
        kernel();
        scope_end(region);
        TIMED(3, 10 * TURNS, (void)0);
    }
    for (int index = 0; index < LINES; index++) printf("%d %.9f\n", lines[index], spent[index]);
    if (getenv("SCOPE_JOURNAL")) {
        /* The last samples get a moment to reach the journal. */
        fflush(stdout);
        nanosleep(&(struct timespec){0, 300000000}, NULL);
        raise(SIGKILL);
    }
    return scope_finalize();
}
