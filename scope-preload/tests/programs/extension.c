/* A library as Python would load it. It counts its threads, which only its own runtime knows. */
#include <omp.h>

int count_threads(void) {
    int seen[2] = {0};
#pragma omp parallel num_threads(2)
    {
        seen[omp_get_thread_num()] = 1;
#pragma omp barrier
#pragma omp task
        (void)omp_get_wtime();
    }
    return seen[0] + seen[1];
}

int threads_at_load;

/* The loader holds its lock meanwhile, so no worker may need that. */
__attribute__((constructor)) static void load(void) { threads_at_load = count_threads(); }

/* A region that first runs when other libraries have been loaded. */
int count_again(void) {
    int threads = 0;
#pragma omp parallel num_threads(2) reduction(max : threads)
    threads = omp_get_num_threads();
    return threads;
}
