/* Preloaded, gives a process the monotonic clock of another host: SKEW times 1000 s ahead, and
 * gaining SKEW times 10% from the moment it starts. That is far more than any real clock drifts,
 * so that an uncorrected drift would show in a run of one second. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

static const int64_t SECOND = 1000000000;

int clock_gettime(clockid_t clock, struct timespec *time) {
    static int (*real)(clockid_t, struct timespec *);
    static int64_t skew, first;
    if (!real) {
        skew = atoi(getenv("SKEW"));
        *(void **)&real = dlsym(RTLD_NEXT, "clock_gettime");
    }
    int code = real(clock, time);
    if (code || clock != CLOCK_MONOTONIC) return code;
    int64_t now = time->tv_sec * SECOND + time->tv_nsec;
    if (!first) first = now;
    now += skew * (1000 * SECOND + (now - first) / 10);
    *time = (struct timespec){now / SECOND, now % SECOND};
    return 0;
}
