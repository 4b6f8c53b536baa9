/* What the sampled programs share. Work is measured in CPU time, so a busy machine changes nothing. */
#define _GNU_SOURCE
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "scope.h"

#define CHECK(holds) ((holds) ? (void)0 : (printf("line %d: %s\n", __LINE__, #holds), exit(1)))
/* A function that keeps its name and its frame. */
#define APART __attribute__((noipa, optimize("no-optimize-sibling-calls")))

/* The calling thread's CPU time as the kernel's ticks count it: all of it, or that in user code.
 * A tick cannot come while the host has stopped a virtual machine, and neither can a sample. The
 * exact clock may go on meanwhile, and would end a piece of work before it had its samples. */
enum { TICKED_CLOCK = -4, TICKED_USER_CLOCK = -3 };

static inline double ms_on(clockid_t clock) {
    struct timespec time;
    CHECK(clock_gettime(clock, &time) == 0);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static inline double user_ms(void) { return ms_on(TICKED_USER_CLOCK); }

static inline __attribute__((always_inline)) void spin(int turns) {
    for (volatile int turn = 0; turn < turns; turn++) {
    }
}

static inline __attribute__((always_inline)) void burn(double ms) {
    for (double end = user_ms() + ms; user_ms() < end;) spin(2000000);
}

static inline void rest(int ms) {
    CHECK(nanosleep(&(struct timespec){ms / 1000, ms % 1000 * 1000000L}, NULL) == 0);
}

/* How often the sampler's thread has gone to sleep, or -1 if it is not asleep now. */
static inline long sleeps_of_sampler(void) {
    DIR *tasks = opendir("/proc/self/task");
    long sleeps = -1;
    for (struct dirent *task; (task = readdir(tasks));) {
        char line[300];
        snprintf(line, sizeof line, "/proc/self/task/%s/status", task->d_name);
        FILE *status = fopen(line, "r");
        if (!status) continue;
        int is_sampler = 0, is_asleep = 0;
        while (fgets(line, sizeof line, status)) {
            is_sampler |= strcmp(line, "Name:\tscope-sampler\n") == 0;
            is_asleep |= strstr(line, "State:\tS") == line;
            if (is_sampler && is_asleep) sscanf(line, "voluntary_ctxt_switches: %ld", &sleeps);
        }
        fclose(status);
    }
    closedir(tasks);
    return sleeps;
}

/* Returns when the sampler has made two whole rounds, however long it has to wait for a CPU. It
 * then knows the threads and libraries that there are, and has collected the samples so far. */
static inline void await_sampler(void) {
    long first;
    while ((first = sleeps_of_sampler()) < 0) rest(1);
    while (sleeps_of_sampler() < first + 2) rest(3);
}
