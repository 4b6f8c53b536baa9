/* Preloaded, it makes every clock unreadable. */
#include <errno.h>
#include <time.h>

int clock_gettime(clockid_t clock, struct timespec *time) {
    (void)clock;
    (void)time;
    errno = EINVAL;
    return -1;
}
