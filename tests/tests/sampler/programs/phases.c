/* Regions that compute, sleep and sit in the kernel. The argument says how the run goes on. */
#include "work.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

APART static void warm_up(void) { burn(100); }
/* Their lengths vary, so that they cannot fall into step with the samples. */
APART static void in_long(void) { spin(rand() % 600000); }
APART static void in_short(void) { spin(rand() % 400000); }
APART static void outside(void) { burn(100); }

static void reads_zeros(void) {
    static char buffer[1 << 20];
    int zeros = open("/dev/zero", O_RDONLY);
    for (double end = ms_on(TICKED_CLOCK) + 200; ms_on(TICKED_CLOCK) < end;) {
        for (int round = 0; round < 300; round++) CHECK(read(zeros, buffer, sizeof buffer) > 0);
    }
}

int main(int count, char **arguments) {
    const char *how = count > 1 ? arguments[1] : "";
    CHECK(scope_init("traces/run", 0) == 0);
    int longer = scope_region("long"), shorter = scope_region("short"), empty = scope_region("empty");
    if (getenv("SCOPE_SAMPLE_RATE")) await_sampler();
    warm_up();
    if (strcmp(how, "reset") == 0) CHECK(scope_reset() == 0);
    if (strcmp(how, "flush") == 0) {
        CHECK(scope_flush() == 0);
        raise(SIGKILL);
    }
    double end = user_ms() + 400;
    while (user_ms() < end) {
        scope_begin(longer);
        in_long();
        scope_end(longer);
        /* Enough calls for a summary to fold many times between two rounds of the sampler. */
        for (int call = 0; call < 20; call++) {
            scope_begin(empty);
            scope_end(empty);
        }
        scope_begin(shorter);
        in_short();
        scope_end(shorter);
    }
    outside();
    reads_zeros();
    rest(300);
    if (strcmp(how, "kill") == 0) await_sampler(), raise(SIGKILL);
    return scope_finalize();
}
