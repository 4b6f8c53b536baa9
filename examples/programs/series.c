/* Sums a series ten times. */
#include <math.h>
#include <scope.h>
#include <stdio.h>

static double sum(void) {
    SCOPE_REGION("sum");
    double total = 0;
    for (int i = 1; i <= 100000; i++) total += 1 / ((double)i * i);
    return total;
}

int main(void) {
    double total = 0;
    scope_init("series", SCOPE_LAUNCHER_RANK);

    SCOPE_BEGIN("run");
    for (int step = 0; step < 10; step++) total = sum();
    SCOPE_END("run");

    printf("%.4f\n", sqrt(6 * total));
    return scope_finalize();
}
