/* Prints the nanoseconds that a parallel region, a barrier and a task take, with next to no work.
 * Each is the median of many short batches, so that losing the core now and then changes nothing. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { BATCHES = 201, EACH = 500 };

static void regions(void) {
    for (int i = 0; i < EACH; i++) {
#pragma omp parallel
        __asm__ volatile("" : : "r"(i));
    }
}

static void barriers(void) {
#pragma omp parallel
    for (int i = 0; i < EACH; i++) {
#pragma omp barrier
    }
}

static void tasks(void) {
#pragma omp parallel
    for (int i = 0; i < EACH; i++) {
#pragma omp task if (0)
        __asm__ volatile("");
    }
}

static int by_size(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(void) {
    void (*const patterns[])(void) = {regions, barriers, tasks};
    for (int pattern = 0; pattern < 3; pattern++) {
        double seconds[BATCHES];
        for (int batch = 0; batch < BATCHES; batch++) {
            double start = omp_get_wtime();
            patterns[pattern]();
            seconds[batch] = omp_get_wtime() - start;
        }
        qsort(seconds, BATCHES, sizeof *seconds, by_size);
        printf("%f\n", 1e9 * seconds[BATCHES / 2] / EACH);
    }
}
