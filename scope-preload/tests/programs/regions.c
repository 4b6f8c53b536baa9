/* Has a region. With an argument it starts a session of that prefix, between two of its calls. */

#include <scope.h>
#include <time.h>

void burn_in_region(void) {
    SCOPE_REGION("burn");
    volatile double sum = 0;
    for (clock_t end = clock() + CLOCKS_PER_SEC / 10; clock() < end;) {
        for (int i = 0; i < 1000000; i++) sum += i;
    }
}

#ifndef PLUGIN
int main(int argc, char **argv) {
    burn_in_region();
    if (argc > 1) {
        if (scope_init(argv[1], SCOPE_LAUNCHER_RANK) != SCOPE_OK) return 1;
        burn_in_region();
        return scope_finalize();
    }
    return 0;
}
#endif
