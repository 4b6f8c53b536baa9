/* Regions whose page faults and CPU time are known. The argument says what else happens.
 * It prints what it has measured itself, as lines of a name and a number. */
#include "work.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *how = "";
static int is(const char *word) { return strcmp(how, word) == 0; }

/* Stands in for a processor with counters, or for one without. Its cycles are page faults, as are
 * its instructions and cache references. Its cache misses are major faults, which do not happen. */
static long time_off;
long __real_syscall(long number, ...);
long __wrap_syscall(long number, long a, long b, long c, long d, long e, long f) {
    struct perf_event_attr *event = (struct perf_event_attr *)a;
    if (number == SYS_perf_event_open && event->type == PERF_TYPE_HARDWARE) {
        if (event->config > PERF_COUNT_HW_CACHE_MISSES) return errno = ENOENT, -1;
        int is_miss = event->config == PERF_COUNT_HW_CACHE_MISSES;
        event->type = PERF_TYPE_SOFTWARE;
        event->config = is_miss ? PERF_COUNT_SW_PAGE_FAULTS_MAJ : PERF_COUNT_SW_PAGE_FAULTS;
    }
    long result = __real_syscall(number, a, b, c, d, e, f);
    if (number == SYS_read && result >= 24) ((long *)b)[1] += time_off;
    return result;
}

static void touch(size_t pages) {
    size_t page = (size_t)getpagesize(), bytes = pages * page;
    volatile char *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED);
    madvise((void *)memory, bytes, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < bytes; at += page) memory[at] = 1;
    munmap((void *)memory, bytes);
}

static double cpu_ms(void) { return ms_on(CLOCK_THREAD_CPUTIME_ID); }

static void print_ns(const char *name, double ms) { printf("%s %.0f\n", name, ms * 1e6); }

static void compute(double ms) {
    for (double end = cpu_ms() + ms; cpu_ms() < end;) spin(10000);
}

static void recurse(int depth) {
    SCOPE_REGION("recurse");
    touch(100);
    if (depth > 1) recurse(depth - 1);
}

static void *work(void *unused) {
    SCOPE_REGION("work");
    compute(is("crowd") ? 60 : 20);
    touch(200);
    return unused;
}

static void run_threads(int count) {
    pthread_t threads[24];
    for (int at = 0; at < count; at++) CHECK(pthread_create(&threads[at], NULL, work, NULL) == 0);
    for (int at = 0; at < count; at++) CHECK(pthread_join(threads[at], NULL) == 0);
}

static void keep_to_one_cpu(void) {
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET(sched_getcpu(), &cpus);
    CHECK(sched_setaffinity(0, sizeof cpus, &cpus) == 0);
}

/* Closes the counters, and puts a pipe with one byte in it wherever they can have been. */
static void take_descriptors(void) {
    int ends[2];
    char byte;
    closefrom(3);
    CHECK(pipe2(ends, O_NONBLOCK) == 0 && ends[0] == 3 && write(ends[1], "x", 1) == 1);
    for (int number = 48; number < 56; number++) CHECK(dup2(ends[0], number) == number);
    errno = EDOM;
    scope_end(scope_region("upset"));
    CHECK(errno == EDOM);
    for (int number = 48; number < 56; number++) CHECK(fcntl(number, F_GETFD) == 0);
    CHECK(read(ends[0], &byte, 1) == 1);
}

static void upset(void) {
    scope_begin(scope_region("upset"));
    touch(50);
    if (is("close")) return take_descriptors();
    if (is("multiplex")) time_off = 1000;
    if (is("exec")) {
        if (fork() == 0) execl("/bin/sh", "sh", "-c", "! ls -l /proc/self/fd | grep perf_event", NULL);
        int status;
        CHECK(wait(&status) > 0 && status == 0);
    }
    scope_end(scope_region("upset"));
}

int main(int count, char **arguments) {
    if (count > 1) how = arguments[1];
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64}) == 0);
    if (is("crowd") || is("rival")) keep_to_one_cpu();
    pid_t rival = is("rival") ? fork() : -1;
    if (rival == 0) return alarm(60), compute(60000), 0;
    int lowest_free = dup(0);
    close(lowest_free);

    CHECK(scope_init("traces/run", 0) == 0);
    struct rusage before, after;
    scope_begin(scope_region("all"));
    getrusage(RUSAGE_THREAD, &before);
    upset();
    for (int step = 0; step < 4; step++) {
        SCOPE_REGION("step");
        touch(100);
        SCOPE_BEGIN("fill");
        touch(is("more") ? 1000 : 500);
        SCOPE_END("fill");
        if (is("flush")) CHECK(scope_flush() == 0);
    }
    const double began = cpu_ms();
    SCOPE_BEGIN("compute");
    compute(60);
    SCOPE_END("compute");
    const double computed = cpu_ms();
    SCOPE_BEGIN("sleep");
    rest(60);
    SCOPE_END("sleep");
    const double slept = cpu_ms();
    recurse(3);
    getrusage(RUSAGE_THREAD, &after);
    if (!is("kill")) scope_end(scope_region("all"));
    printf("faults %ld\n", after.ru_minflt + after.ru_majflt - before.ru_minflt - before.ru_majflt);
    print_ns("compute", computed - began);
    print_ns("sleep", slept - computed);
    if (is("kill")) fflush(stdout), raise(SIGKILL);
    /* Their log takes many pages, which are not theirs. */
    for (int call = 0; call < 5000; call++) {
        SCOPE_REGION("empty");
    }
    run_threads(is("many") ? 24 : is("crowd") ? 6 : is("rival") ? 0 : 2);
    if (rival > 0) kill(rival, SIGKILL);
    if (!is("close")) CHECK(dup(0) == lowest_free);
    CHECK(scope_finalize() == 0);
    print_ns("main", cpu_ms());
    print_ns("process", ms_on(CLOCK_PROCESS_CPUTIME_ID));
    return 0;
}
