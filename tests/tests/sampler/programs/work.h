/* What the sampled programs share. Work is measured in CPU time, so a busy machine changes nothing. */
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "scope.h"

#define CHECK(holds) ((holds) ? (void)0 : (printf("line %d: %s\n", __LINE__, #holds), exit(1)))
/* A function that keeps its name and its frame. */
#define APART __attribute__((noipa, optimize("no-optimize-sibling-calls")))

static inline double cpu_ms(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static inline __attribute__((always_inline)) void spin(int turns) {
    for (volatile int turn = 0; turn < turns; turn++) {
    }
}

/* Reading the clock lets the scheduler switch threads between two ticks, so it is done seldom. */
static inline __attribute__((always_inline)) void burn(double ms) {
    for (double end = cpu_ms() + ms; cpu_ms() < end;) spin(10000000);
}

static inline void rest(int ms) {
    CHECK(nanosleep(&(struct timespec){ms / 1000, ms % 1000 * 1000000L}, NULL) == 0);
}
