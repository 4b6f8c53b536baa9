/* Things that a program does, and that go wrong when a sampler is careless. */
#include "work.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile sig_atomic_t handled;
static void count_signal(int signal) { handled += signal > 0; }

static void system_calls(void) {
    static char buffer[1 << 18];
    int random = open("/dev/urandom", O_RDONLY);
    for (int round = 0; round < 600; round++) {
        errno = EDOM;
        spin(50000);
        CHECK(errno == EDOM);
        CHECK(nanosleep(&(struct timespec){0, 1000}, NULL) == 0);
        CHECK(ppoll(NULL, 0, &(struct timespec){0, 1000}, NULL) == 0);
        CHECK(read(random, buffer, sizeof buffer) == sizeof buffer);
    }
    burn(50);
}

static void own_timer(void) {
    signal(SIGPROF, count_signal);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {0, 20000}}, NULL);
    burn(200);
    CHECK(handled == 1);
}

static void children(void) {
    for (int round = 0; round < 10; round++) {
        burn(3);
        pid_t child = fork();
        if (child == 0) {
            burn(3);
            execlp("sh", "sh", "-c", "ls -l /proc/$$/fd 2>/dev/null | grep -q perf_event || exit 7", NULL);
        }
        int status;
        CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 7);
    }
    /* Bursts shorter than the kernel's tick can slip between a timer's samples. */
    burn(50);
}

static void descriptors(void) {
    int ends[2];
    closefrom(3);
    for (int round = 0; round < 2000; round++) {
        CHECK(pipe(ends) == 0 && ends[0] == 3 && ends[1] == 4);
        spin(20000);
        close(ends[1]);
        CHECK(read(ends[0], &(char){0}, 1) == 0);
        close(ends[0]);
    }
    burn(50);
}

enum { WAITS = 3 };
static sem_t is_about_to_wait;

/* While it waits for a signal, the kernel shows it as blocking none. */
APART static void *with_signals_blocked(void *unused) {
    sigset_t all, pending;
    sigfillset(&all);
    for (int round = 0; round < WAITS; round++) {
        sem_post(&is_about_to_wait);
        CHECK(sigwaitinfo(&all, NULL) == SIGUSR1);
        burn(40);
        sigpending(&pending);
        CHECK(sigisemptyset(&pending));
    }
    return unused;
}

static void blocked(void) {
    sigset_t all, before;
    pthread_t thread;
    sem_init(&is_about_to_wait, 0, 0);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_create(&thread, NULL, with_signals_blocked, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    for (int round = 0; round < WAITS; round++) {
        CHECK(sem_wait(&is_about_to_wait) == 0);
        await_sampler();
        pthread_kill(thread, SIGUSR1);
    }
    pthread_join(thread, NULL);
    burn(50);
}

/* Leaves less room than a signal's frame takes. How much there is depends on the thread-locals. */
APART static void *on_small_stack(void *unused) {
    pthread_attr_t attributes;
    void *lowest;
    size_t size;
    CHECK(pthread_getattr_np(pthread_self(), &attributes) == 0);
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
    await_sampler();
    burn(1);
    volatile char most[(char *)__builtin_frame_address(0) - (char *)lowest - 1024];
    most[0] = 0;
    burn(100 + most[0]);
    return unused;
}

static void small_stack(void) {
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, (size_t)PTHREAD_STACK_MIN);
    CHECK(pthread_create(&thread, &attributes, on_small_stack, NULL) == 0);
    pthread_join(thread, NULL);
}

static void *outlives_main(void *unused) {
    await_sampler();
    burn(100);
    printf("done\n");
    return unused;
}

static void own_handlers(void) {
    burn(200);
    raise(SIGWINCH);
    CHECK(handled == 1);
}

/* As PETSc does when it starts. */
static void fatal_handler(void) {
    burn(50);
    signal(SIGURG, _exit);
    burn(50);
}

/* Signals come only inside ppoll. One can slip in, before we know that of this thread. */
static void unblocks_while_waiting(void) {
    sigset_t all, before;
    int interrupted = 0;
    burn(50);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    for (int round = 0; round < 30; round++) {
        burn(1);
        if (ppoll(NULL, 0, &(struct timespec){0, 1000000}, &before) != 0) {
            interrupted++;
            await_sampler();
        }
    }
    CHECK(interrupted <= 2);
}

int main(int count, char **arguments) {
    const char *what = arguments[count - 1];
    if (strncmp(what, "own_handler", 11) == 0) signal(SIGWINCH, count_signal);
    if (strcmp(what, "own_handlers") == 0) signal(SIGURG, count_signal);
    CHECK(scope_init("traces/run", 0) == 0);
    await_sampler();
#define RUN(name) if (strcmp(what, #name) == 0) name()
    RUN(system_calls);
    RUN(own_timer);
    RUN(children);
    RUN(descriptors);
    RUN(blocked);
    RUN(small_stack);
    RUN(own_handlers);
    RUN(fatal_handler);
    RUN(unblocks_while_waiting);
    if (strcmp(what, "own_handler") == 0) own_handlers();
    if (strcmp(what, "main_ends_first") == 0) {
        pthread_create(&(pthread_t){0}, NULL, outlives_main, NULL);
        pthread_exit(NULL);
    }
    CHECK(scope_finalize() == 0);
    if (handled == 0) CHECK(signal(SIGWINCH, SIG_DFL) == SIG_DFL);
    printf("done\n");
    return 0;
}
