/* OpenMP's constructs, with no call of ours but for `inside`. Each case checks its own results.
 * Threads sleep instead of computing, so that a busy machine changes little. */
#define _POSIX_C_SOURCE 200809L
#include <omp.h>
#include <string.h>
#include <time.h>

#include "expect.h"
#include "scope.h"

static void rest(long ms) {
    struct timespec time = {0, ms * 1000000};
    nanosleep(&time, NULL);
}

static void inside(void) {
    scope_handle region = scope_region("inside");
    scope_begin(region);
    scope_end(region);
}

static void combined(void) {
    long sum = 0;
    int seen[40] = {0};
#pragma omp parallel for reduction(+ : sum) /* static */
    for (int i = 0; i < 8; i++) sum += i, inside();
#pragma omp parallel for schedule(dynamic, 3) /* dynamic */
    for (int i = 37; i > 0; i -= 5) seen[i]++, inside();
#pragma omp parallel for schedule(guided) /* guided */
    for (int i = 0; i < 8; i++) seen[i]++, inside();
#pragma omp parallel for schedule(runtime) /* runtime */
    for (int i = 8; i < 16; i++) seen[i]++, inside();
#pragma omp parallel sections /* sections */
    {
#pragma omp section
        seen[0]++, inside();
#pragma omp section
        seen[1]++, inside();
    }
    for (int i = 0; i < 40; i++) sum += i * seen[i];
    EXPECT(sum == 28 + 156 + 120 + 1);
}

/* The seconds that each thread has worked in `uneven`, by its own measure. */
static double worked[2];

__attribute__((noinline)) static void work(long ms) {
    const double began = omp_get_wtime();
    rest(ms);
    worked[omp_get_thread_num()] += omp_get_wtime() - began;
}

/* Only `thread` has work. It begins when the other is about to wait, however late that one is. */
__attribute__((noinline)) static void work_alone(int thread, long ms) {
    static volatile int is_awaited[2];
    if (omp_get_thread_num() == thread) {
        while (!is_awaited[thread]) work(1);
        work(ms);
    } else {
        is_awaited[thread] = 1;
    }
}

static void uneven(void) {
    inside();
    rest(100);
#pragma omp parallel /* two loops */
    {
#pragma omp for schedule(static, 1) /* even */
        for (int i = 0; i < 2; i++) work(50);
#pragma omp for schedule(static, 1) /* lopsided */
        for (int i = 0; i < 2; i++) work_alone(1, 550);
        inside();
    }
#pragma omp parallel /* worker waits */
    work_alone(0, 200);
    inside();
    printf("%f %f\n", 1e3 * worked[0], 1e3 * worked[1]);
}

static void nested(void) {
    int threads = 0;
    omp_set_max_active_levels(2);
#pragma omp parallel /* outer */
    {
#pragma omp parallel reduction(+ : threads) /* inner */
        threads++, inside();
        inside();
    }
    EXPECT(threads >= 2);
}

static int fibonacci(int n) {
    int a, b;
    if (n < 2) return n;
#pragma omp task shared(a)
    a = fibonacci(n - 1);
#pragma omp task shared(b) untied
    b = fibonacci(n - 2);
#pragma omp taskwait
    return a + b;
}

static void tasks(void) {
    int result = 0, sum = 0, copied[2] = {0};
#pragma omp parallel /* sleepers */
#pragma omp master
    for (int i = 0; i < 4; i++) {
#pragma omp task /* sleeper */
        rest(100), inside();
    }
#pragma omp parallel reduction(task, + : sum) /* recursion */
    {
        int value = 0;
#pragma omp single copyprivate(value)
        value = result = fibonacci(14);
        copied[omp_get_thread_num()] = value;
#pragma omp task in_reduction(+ : sum)
        sum += 1000;
#pragma omp master
#pragma omp taskloop in_reduction(+ : sum) num_tasks(5)
        for (int i = 0; i < 10; i++) sum += i;
    }
    EXPECT(result == 377 && copied[0] == 377 && copied[1] == 377 && sum == 2045);
}

static void cancelled(void) {
    int passed = 0;
    volatile int is_past_the_first = 0;
#pragma omp parallel /* cancelled */
    {
#pragma omp barrier
        if (omp_get_thread_num() == 1) is_past_the_first = 1;
        if (omp_get_thread_num() == 0) {
            while (!is_past_the_first) rest(1);
            rest(50);
#pragma omp cancel parallel
        }
#pragma omp barrier
#pragma omp atomic
        passed++;
    }
    EXPECT(passed == 0);
}

/* What GCC called before 4.9, and we do not stand in for. */
void GOMP_parallel_start(void (*)(void *), void *, unsigned);
void GOMP_parallel_end(void);
void GOMP_barrier(void);

static void old_body(void *counts) {
    ((int *)counts)[omp_get_thread_num()] = 1;
    GOMP_barrier();
    EXPECT(((int *)counts)[1 - omp_get_thread_num()] == 1);
}

static void unknown(void) {
    int counts[2] = {0};
    GOMP_parallel_start(old_body, counts, 2);
    old_body(counts);
    GOMP_parallel_end();
    inside();
}

int main(int count, char **words) {
    /* The runtime starts before the session does. */
    omp_set_num_threads(omp_get_max_threads() ? 2 : 0);
    EXPECT(scope_init("run", 0) == 0);
    for (int i = 1; i < count; i++) {
        if (!strcmp(words[i], "combined")) combined();
        if (!strcmp(words[i], "uneven")) uneven();
        if (!strcmp(words[i], "nested")) nested();
        if (!strcmp(words[i], "tasks")) tasks();
        if (!strcmp(words[i], "cancelled")) cancelled();
        if (!strcmp(words[i], "unknown")) unknown();
    }
    return scope_finalize();
}
