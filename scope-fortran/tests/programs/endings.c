/* The ways to end that take C: handlers, pthread_exit, and a disk that cannot be mapped. */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "expect.h"
#include "scope.h"

/* Takes the place of the C library's, to pass any disk off as NFS. */
int fstatfs(int file, struct statfs *info) {
    int status = (int)syscall(SYS_fstatfs, file, info);
    if (getenv("AS_NFS")) info->f_type = 0x6969;
    return status;
}

static void leave(int signal) {
    (void)signal;
    exit(0);
}

static void finalize(int signal) {
    (void)signal;
    scope_try_finalize();
    _exit(0);
}

static void *outlast_main(void *unused) {
    sleep(1);
    SCOPE_BEGIN("late");
    SCOPE_END("late");
    puts("late");
    return unused;
}

int main(int argc, char **argv) {
    sigset_t all;
    pthread_t thread;
    signal(SIGTERM, leave);
    EXPECT(scope_init("t", 0) == SCOPE_OK);
    SCOPE_BEGIN("main");
    for (int i = 0; i < 3; i++) {
        SCOPE_BEGIN("step");
        SCOPE_END("step");
    }
    if (CASE("exit in a handler")) raise(SIGTERM);
    if (CASE("finalize in a handler")) {
        signal(SIGTERM, finalize);
        raise(SIGTERM);
    }
    if (CASE("exit in a handler that blocks nothing")) {
        sysv_signal(SIGTERM, leave);
        raise(SIGTERM);
    }
    if (CASE("exit in the handler of a fault")) {
        signal(SIGFPE, leave);
        raise(SIGFPE);
    }
    if (CASE("warning that nobody reads")) {
        int ends[2];
        signal(SIGPIPE, SIG_DFL);
        EXPECT(pipe(ends) == 0 && close(ends[0]) == 0 && dup2(ends[1], 2) == 2);
        SCOPE_END("step");
        puts("alive");
    }
    if (CASE("exit with a handled signal blocked")) {
        sigemptyset(&all);
        sigaddset(&all, SIGTERM);
        pthread_sigmask(SIG_BLOCK, &all, NULL);
    }
    if (CASE("exit with every signal blocked")) {
        sigfillset(&all);
        pthread_sigmask(SIG_BLOCK, &all, NULL);
    }
    if (CASE("main thread ends first")) {
        EXPECT(pthread_create(&thread, NULL, outlast_main, NULL) == 0);
        pthread_exit(NULL);
    }
    if (CASE("stuck")) {
        SCOPE_BEGIN("wait");
        pause();
    }
    return 0;
}
