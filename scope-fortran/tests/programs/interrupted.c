/* Signals that arrive at every instruction of an annotation, or of malloc.
 *
 * The processor's trap flag stops the program after each instruction. There we raise an ordinary
 * signal, which is delivered at that very place, or later if the profiler has blocked it. */
#define _GNU_SOURCE
#include <malloc.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <ucontext.h>
#include <unistd.h>

#include "expect.h"
#include "scope.h"

enum { TRAP_FLAG = 0x100, BEFORE = 10 };

static volatile int is_stepping, is_waiting;
/* The instructions so far, and the first that gets a signal. */
static volatile long steps, first_step;
static void (*volatile action)(void);
static scope_handle work, tick;
static volatile long ticks;
static sigjmp_buf way_out;

static greg_t *flags(void *context) { return &((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL]; }

static void on_trap(int number, siginfo_t *info, void *context) {
    (void)number, (void)info;
    is_waiting = sigismember(&((ucontext_t *)context)->uc_sigmask, SIGUSR2);
    if (is_stepping && ++steps < first_step && !is_waiting) {
        *flags(context) |= TRAP_FLAG;
        return;
    }
    *flags(context) &= ~TRAP_FLAG;
    if (is_stepping) raise(SIGUSR2);
}

static void on_signal(int number, siginfo_t *info, void *context) {
    (void)number, (void)info;
    if (steps >= first_step) action();
    if (is_stepping) *flags(context) |= TRAP_FLAG;
}

static void install(int number, void (*handler)(int, siginfo_t *, void *)) {
    struct sigaction new = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO};
    sigaddset(&new.sa_mask, SIGUSR2);
    EXPECT(sigaction(number, &new, NULL) == 0);
}

/* Runs `code`, with `handler` called at each instruction from number `first` on. */
static void interrupt(void (*code)(void), long first, void (*handler)(void)) {
    steps = 0, first_step = first, action = handler, is_stepping = 1;
    __asm__ volatile("int3");
    code();
    is_stepping = 0;
}

/* A second run of the same code can be shorter than the first, which may have taken a slow path. */
static void interrupt_at_the_latest(void) {
    if (steps < first_step) first_step = 0, raise(SIGUSR2);
}

static void call(void) { scope_begin(work), scope_end(work); }
static void call_by_name(void) { SCOPE_REGION("work"); }
static void set_a_value(void) { scope_frame_set("residual", 0.5); }
static void step(void) { scope_frame_begin(1), call(), set_a_value(); }
static void call_in_a_step(void) { call(), set_a_value(); }

static void allocate(void) {
    void *volatile block = malloc(5000);
    free(block);
}

static void annotate(void) {
    scope_begin(tick), scope_end(tick);
    SCOPE_REGION("tick");
    ticks += 2;
}

/* Needs memory for a name each time, and for the log now and then. */
static void annotate_anew(void) {
    char name[] = {'t', (char)('a' + ticks % 26), (char)('a' + ticks / 26 % 26), 0};
    SCOPE_REGION(name);
    ticks++;
}

static void jump_out(void) { is_stepping = 0, siglongjmp(way_out, 1); }
static void leave(void) { is_stepping = 0, exit(7); }
static void finalize(void) { is_stepping = 0, scope_finalize(); }

static void *step_once(void *unused) { return step(), unused; }

static volatile int sender;
static void note_sender(int number, siginfo_t *info, void *context) {
    (void)number, (void)context;
    sender = info->si_code == SI_QUEUE ? info->si_value.sival_int : -1;
}

static void ask_for_a_snapshot(void) {
    is_stepping = 0;
    /* Less than a signal waits for a snapshot that is stuck. */
    alarm(19);
    pthread_sigqueue(pthread_self(), SIGUSR1, (union sigval){.sival_int = 42});
}

int main(int argc, char **argv) {
    /* How far through its code a case is interrupted. */
    const long percent = getenv("PERCENT") ? atol(getenv("PERCENT")) : 50;
    pthread_t other;
    install(SIGTRAP, on_trap), install(SIGUSR2, on_signal), install(SIGUSR1, note_sender);
    EXPECT(scope_init("t", 0) == SCOPE_OK);
    work = scope_region("work"), tick = scope_region("tick");
    /* With a second thread, malloc takes its locks. */
    EXPECT(pthread_create(&other, NULL, step_once, NULL) == 0 && pthread_join(other, NULL) == 0);
    for (int i = 1; i < BEFORE; i++) step(), allocate();
    alarm(300);

    if (CASE("annotate in a call")) {
        call_by_name();
        interrupt(call, 0, annotate), interrupt(call_by_name, 0, annotate);
        interrupt(set_a_value, 0, annotate);
        printf("%ld\n", ticks + BEFORE + 3);
    } else if (CASE("annotate in malloc")) {
        for (int i = 0; i < 3; i++) interrupt(allocate, 0, annotate_anew);
        printf("%ld\n", ticks + BEFORE);
    } else if (CASE("jump out")) {
        interrupt(call_in_a_step, INT32_MAX, NULL);
        const long length = steps;
        for (volatile long part = 1; part < 12; part++) {
            if (!sigsetjmp(way_out, 1)) interrupt(call_in_a_step, length * part / 12, jump_out);
            scope_begin(tick), scope_end(tick);
            EXPECT(scope_num_calls(tick) == part);
            pthread_create(&other, NULL, step_once, NULL), pthread_join(other, NULL);
        }
        scope_flush();
        _exit(0);
    } else if (CASE("exit in a step")) {
        interrupt(call_in_a_step, INT32_MAX, NULL);
        interrupt(call_in_a_step, steps * percent / 100, leave);
        interrupt_at_the_latest();
    } else if (CASE("finalize in a call")) {
        interrupt(call, INT32_MAX, NULL);
        interrupt(call, steps * percent / 100, finalize);
        interrupt_at_the_latest();
        return scope_finalize(), 7;
    } else if (CASE("exit in malloc")) {
        interrupt(allocate, INT32_MAX, NULL);
        interrupt(allocate, steps / 3, leave);
    } else if (CASE("snapshot in malloc") || CASE("snapshot in a frame")) {
        void (*code)(void) = CASE("snapshot in malloc") ? allocate : set_a_value;
        for (int i = 0; i < 20000; i++) call();
        interrupt(code, INT32_MAX, NULL);
        interrupt(code, steps * (code == allocate ? 1 : 2) / 3, ask_for_a_snapshot);
        interrupt_at_the_latest();
        while (!sender) usleep(100);
        EXPECT(sender == 42);
        _exit(0);
    } else {
        EXPECT(!"a known case");
    }
    return scope_finalize();
}
