/* The functions of scope.h. Runs the case its argument names. */
/* As if the program had a scope.h of its own, with the obvious include guard. */
#define SCOPE_H

#include <pthread.h>
#include <scope.h>
#include <sys/wait.h>
#include <unistd.h>

#include "expect.h"

static pthread_key_t key;

static void record_by_name(void *name) {
    EXPECT(scope_begin_name(name) == SCOPE_OK);
    EXPECT(scope_end_name(name) == SCOPE_OK);
}

static void *work(void *name) {
    record_by_name(name);
    /* Its destructor records again, after the profiler's own thread-local values are gone. */
    pthread_setspecific(key, name);
    return NULL;
}

static void *register_for_ever(void *nothing) {
    for (;;) scope_region_at("busy", "busy.c", 1);
    return nothing;
}

static void record_at_exit(void) {
    record_by_name("at exit");
    EXPECT(scope_end_name("a") == SCOPE_OK);
    EXPECT(scope_finalize() == SCOPE_OK);
}

int main(int argc, char **argv) {
    scope_stats stats;
    scope_handle a;

    EXPECT(scope_region("early") == 0 && !scope_is_active());
    EXPECT(scope_init("t", 0) == SCOPE_OK && scope_is_active());
    a = scope_region_at("a", "a.c", 3);

    if (CASE("whole session")) {
        int64_t before;
        record_by_name("a");
        EXPECT(scope_reset() == SCOPE_OK);
        before = scope_now_ns();
        scope_begin(a);
        record_by_name("b");
        EXPECT(scope_flush() == SCOPE_OK);
        EXPECT(scope_num_calls(a) == 1);
        scope_end(a);
        EXPECT(scope_get_stats(a, &stats) == SCOPE_OK);
        EXPECT(stats.calls == 1 && stats.min_ns == stats.total_ns && stats.max_ns == stats.total_ns);
        EXPECT(0 < stats.total_ns && stats.total_ns < scope_now_ns() - before + 1000);
    } else if (CASE("the_try_forms_are_silent_and_keep_the_message")) {
        EXPECT(scope_try_begin_name("abc", 1) == SCOPE_OK);
        EXPECT(scope_try_end(a) == SCOPE_OK);
        EXPECT(scope_try_end(a) == SCOPE_ERR_UNMATCHED_END);
        EXPECT(strstr(scope_last_error(), "\"a\"") != NULL);
        EXPECT(scope_try_init("u", 1, (int64_t)INT32_MAX + 1) == SCOPE_ERR_INVALID_ARGUMENT);
        EXPECT(scope_try_init("u\0v", 3, 0) == SCOPE_ERR_INVALID_ARGUMENT);
    } else if (CASE("the_last_error_outlasts_calls_that_succeed")) {
        EXPECT(strstr(scope_last_error(), "no profiling session") != NULL);
        scope_begin(a);
        EXPECT(scope_try_finalize() == SCOPE_ERR_OPEN_SCOPES);
        EXPECT(scope_try_get_stats(a, &stats) == SCOPE_OK);
        EXPECT(strstr(scope_last_error(), "open call") != NULL);
    } else if (CASE("plain errors")) {
        record_by_name("a");
        scope_end(a);
        EXPECT(scope_end_name("b") == SCOPE_ERR_UNMATCHED_END);
    } else if (CASE("null_pointers_crash_nothing")) {
        record_by_name(NULL);
        EXPECT(scope_print_report(NULL, NULL, NULL, 0) == SCOPE_OK);
        EXPECT(scope_try_init(NULL, 5, 0) == SCOPE_ERR_INVALID_ARGUMENT);
        EXPECT(scope_try_region("b", 1, NULL, 0, -1, NULL) == SCOPE_ERR_INVALID_ARGUMENT);
        EXPECT(scope_try_get_stats(a, NULL) == SCOPE_ERR_INVALID_ARGUMENT);
        EXPECT(scope_try_report(NULL, 0, NULL, 0, 0, NULL, NULL) == SCOPE_ERR_INVALID_ARGUMENT);
        EXPECT(scope_try_declare_scalars(NULL, NULL, 2) == SCOPE_ERR_INVALID_ARGUMENT);
    } else if (CASE("annotations_leave_errno_alone")) {
        close(STDERR_FILENO);
        errno = ERANGE;
        SCOPE_BEGIN("new");
        SCOPE_END("new");
        scope_end(a);
        EXPECT(errno == ERANGE);
    } else if (CASE("threads that end")) {
        record_by_name("a");
        pthread_key_create(&key, record_by_name);
        for (int i = 0; i < 50; i++) {
            pthread_t thread;
            EXPECT(pthread_create(&thread, NULL, work, "work") == 0);
            pthread_join(thread, NULL);
        }
    } else if (CASE("a_forked_child_can_start_a_session_whatever_the_other_threads_held")) {
        pthread_t thread;
        EXPECT(pthread_create(&thread, NULL, register_for_ever, NULL) == 0);
        for (int i = 0; i < 20; i++) {
            int status;
            if (fork() == 0) {
                alarm(60);
                scope_begin(a);
                _exit(scope_init("child", 0) != SCOPE_OK || scope_region("own") != 1);
            }
            EXPECT(wait(&status) > 0 && status == 0);
        }
    } else if (CASE("exit handler")) {
        scope_begin(a);
        return atexit(record_at_exit);
    } else {
        EXPECT(!"a known case");
    }
    return scope_finalize();
}
