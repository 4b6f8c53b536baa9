/* Things that a program may do, and that must work as they do without the profiler. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/wait.h>
#include <unistd.h>

#include "expect.h"
#include "scope.h"

enum { CALLS = 20000, THREADS = 3 };

static int has_hidden_the_counter;

/* In place of the C library's. With SYSTEM_CLOCK set, the kernel seems to trust no counter. */
int open64(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    const int mode = flags & O_CREAT ? va_arg(rest, int) : 0;
    va_end(rest);
    if (getenv("SYSTEM_CLOCK") && strstr(path, "clocksource")) {
        path = "/dev/null", has_hidden_the_counter = 1;
    }
    return openat(AT_FDCWD, path, flags, mode);
}

/* Takes every road: new names and chunks, anchors, frames, the table and the files. */
static void *do_everything(void *unused) {
    static const union {
        uint64_t bits;
        double value;
    } odd[] = {{1}, {0x7ff0000000000001}, {0x7fefffffffffffff}, {0x3fb999999999999a}};
    const char *table;
    size_t length;
    for (int step = 0; step < 4; step++) {
        scope_frame_begin(step);
        for (int i = 0; i < CALLS / 4; i++) {
            SCOPE_REGION("work");
        }
        for (int64_t start = scope_now_ns(); scope_now_ns() - start < 3000000;) {
        }
        scope_frame_set("wall_step", odd[step].value);
        scope_record_time("device", odd[step].value);
        scope_frame_set_elapsed("elapsed");
        scope_frame_set_heap(INT64_MAX, 3);
        scope_frame_end();
    }
    EXPECT(scope_try_report("", 0, "", 0, 0, &table, &length) == SCOPE_OK);
    EXPECT(scope_flush() == SCOPE_OK);
    scope_end_name("never begun");
    return unused;
}

static void *with_a_cancellation_pending(void *is_done) {
    pthread_cancel(pthread_self());
    do_everything(NULL);
    EXPECT(scope_finalize() == SCOPE_OK);
    *(int *)is_done = 1;
    pthread_testcancel();
    return NULL;
}

static void *on_a_small_stack(void *unused) {
    do_everything(NULL);
    EXPECT(scope_finalize() == SCOPE_OK);
    return unused;
}

static void *run_thread(void *(*work)(void *), void *argument, size_t stack) {
    pthread_t thread;
    pthread_attr_t attributes;
    void *result;
    pthread_attr_init(&attributes);
    EXPECT(!stack || pthread_attr_setstacksize(&attributes, stack) == 0);
    EXPECT(pthread_create(&thread, &attributes, work, argument) == 0);
    EXPECT(pthread_join(thread, &result) == 0);
    return result;
}

static int count_descriptors(void) {
    int count = 0;
    for (int descriptor = 0; descriptor < 100; descriptor++) count += fcntl(descriptor, F_GETFD) >= 0;
    return count;
}

static void drain(void) {
    SCOPE_REGION("drain");
    scope_frame_set("drained", 1);
}

static void terminate(void) { raise(SIGTERM); }

static volatile int handled, chained;
static struct sigaction replaced;

static void count(int number) { (void)number, handled++; }

static void count_and_stay(int number) { handled++, sysv_signal(number, count_and_stay); }

static void chain(int number, siginfo_t *info, void *context) {
    chained++;
    replaced.sa_sigaction(number, info, context);
}

/* Raises the signal, and expects a new snapshot from it. */
static void expect_snapshot(int number) {
    unlink("t_rank00000.spt");
    raise(number);
    EXPECT(access("t_rank00000.spt", F_OK) == 0);
}

int main(int argc, char **argv) {
    alarm(120);
    const int descriptors = count_descriptors();
    if (CASE("traps")) EXPECT(feenableexcept(FE_ALL_EXCEPT) != -1 && fesetround(FE_UPWARD) == 0);
    if (CASE("fork handlers")) pthread_atfork(drain, drain, drain);
    if (CASE("signal in fork")) pthread_atfork(terminate, NULL, NULL);
    if (CASE("reset handler")) sysv_signal(SIGTERM, count), sysv_signal(SIGUSR1, count_and_stay);
    if (CASE("ignored")) signal(SIGTERM, SIG_IGN), signal(SIGINT, SIG_IGN), signal(SIGUSR1, SIG_IGN);
    if (CASE("second session")) signal(SIGTERM, count);
    EXPECT(scope_init("t", 0) == SCOPE_OK);
    EXPECT(has_hidden_the_counter == !!getenv("SYSTEM_CLOCK"));

    if (CASE("traps") || CASE("flags")) {
        do_everything(NULL);
        EXPECT(scope_finalize() == SCOPE_OK && fetestexcept(FE_ALL_EXCEPT) == 0);
#ifdef __x86_64__
        /* The flag for a subnormal operand, which C has no name for, and gfortran reports. */
        EXPECT((__builtin_ia32_stmxcsr() & 0x3f) == 0);
#endif
        EXPECT(CASE("flags") || (fegetexcept() == FE_ALL_EXCEPT && fegetround() == FE_UPWARD));
    } else if (CASE("cancel")) {
        int is_done = 0;
        EXPECT(run_thread(with_a_cancellation_pending, &is_done, 0) == PTHREAD_CANCELED && is_done);
    } else if (CASE("small stack")) {
        run_thread(on_a_small_stack, NULL, (size_t)PTHREAD_STACK_MIN);
    } else if (CASE("descriptors")) {
        EXPECT(count_descriptors() == descriptors);
        for (int descriptor = 3; descriptor < 100; descriptor++) close(descriptor);
        const int own = open("own", O_RDWR | O_CREAT, 0600);
        for (int descriptor = 4; descriptor < 10; descriptor++) dup(own);
        do_everything(NULL);
        if (getenv("SCOPE_SIGNALS")) expect_snapshot(SIGUSR1);
        EXPECT(scope_finalize() == SCOPE_OK);
        EXPECT(own == 3 && count_descriptors() == 10 && lseek(own, 0, SEEK_END) == 0);
    } else if (CASE("threads")) {
        pthread_t threads[THREADS];
        for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, do_everything, NULL);
        for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    } else if (CASE("fork handlers") || CASE("signal in fork")) {
        int status;
        do_everything(NULL), unlink("t_rank00000.spt");
        if (fork() == 0) _exit(0);
        EXPECT(wait(&status) > 0 && status == 0);
    } else if (CASE("reset handler")) {
        for (int i = 1; i <= 12; i++) expect_snapshot(SIGUSR1), EXPECT(handled == i);
        expect_snapshot(SIGTERM), EXPECT(handled == 13);
        do_everything(NULL), expect_snapshot(SIGTERM);
    } else if (CASE("second session")) {
        const struct sigaction later = {.sa_sigaction = chain, .sa_flags = SA_SIGINFO};
        EXPECT(scope_finalize() == SCOPE_OK && sigaction(SIGTERM, &later, &replaced) == 0);
        signal(SIGINT, count);
        EXPECT(scope_init("t", 0) == SCOPE_OK);
        expect_snapshot(SIGINT), EXPECT(handled == 1);
        expect_snapshot(SIGTERM), EXPECT(handled == 2 && chained == 1);
    } else if (CASE("ignored")) {
        EXPECT(system("kill -TERM $$; kill -INT $$; kill -USR1 $$") == 0);
    } else if (CASE("main thread ends")) {
        do_everything(NULL), pthread_exit(NULL);
    } else {
        EXPECT(!"a known case");
    }
    return scope_finalize();
}
