// Every way to leave or interrupt a function, and every kind of register that one may use.
#include <dlfcn.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>

#include <cstdarg>
#include <cstdio>

#define APART __attribute__((noinline))

static sigjmp_buf target;
static volatile int sink;

APART void after() { sink = 1; }
APART void thrower() { throw 1; }
APART void jumper() { siglongjmp(target, 1); }
APART void through(void (*leave)()) { leave(); sink = 2; }

APART void catcher() {
    for (int i = 0; i < 3; i++) {
        try {
            through(thrower);
        } catch (int) {
        }
    }
}

APART void lander() {
    for (volatile int i = 0; i < 3; i = i + 1) {
        if (!sigsetjmp(target, 1)) through(jumper);
    }
}

APART void handler(int) { after(); }
APART void interrupted() { raise(SIGUSR2); after(); }
APART void quitter() { pthread_exit(nullptr); }
APART void *worker(void *) { quitter(); return nullptr; }

APART int overloaded(int x) { return x + sink; }
APART double overloaded(double x) { return x + overloaded(1); }

APART long double extended(long double x) { return x / 3; }
APART double variadic(int count, ...) {
    va_list numbers;
    va_start(numbers, count);
    double sum = 0;
    while (count--) sum = sum / 3 + va_arg(numbers, double);
    va_end(numbers);
    return sum;
}
APART long integers(long a, long b, long c, long d, long e, long f) { return a + 2 * b + 3 * c + 5 * d + 7 * e + 11 * f; }

// As wide as the processor's registers are.
typedef double Wide __attribute__((vector_size(__BIGGEST_ALIGNMENT__)));
APART Wide wide(Wide a, Wide b, Wide c, Wide d, Wide e, Wide f, Wide g, Wide h) {
    return (a + b + c + d + e + f + g + h) / 9;
}

APART void registers() {
    const int last = sizeof(Wide) / sizeof(double) - 1;
    Wide v = {};
    long double x = sink;
    double y = 0;
    long n = 0;
    for (int lane = 0; lane <= last; lane++) v[lane] = lane + sink;
    // Enough to fill some chunks of the log, and so to take the slow path often.
    for (int i = 0; i < 5000; i++) {
        x = extended(x) + i;
        y += variadic(3, y / 7, 2.0, 1.0 * i);
        n = integers(n % 99, i, n % 7, i % 3, n % 5, i % 11);
        v = wide(v, v / 2, v / 3, v / 4, v / 5, v / 6, v / 7, v + i);
        y += v[last] - v[0];
    }
    std::printf("%La %a %ld %a\n", x, y, n, v[last]);
}

APART void plugin(const char *path) {
    void *library = dlopen(path, RTLD_NOW);
    reinterpret_cast<void (*)()>(dlsym(library, "run"))();
    dlclose(library);
}

int main(int count, char **arguments) {
    catcher();
    lander();

    // This stack lies above the calls that the signal interrupts.
    char memory[256 << 10];
    stack_t stack = {memory, 0, sizeof memory};
    struct sigaction action = {};
    action.sa_handler = handler;
    action.sa_flags = SA_ONSTACK;
    sigaltstack(&stack, nullptr);
    sigaction(SIGUSR2, &action, nullptr);
    interrupted();

    pthread_t thread;
    pthread_create(&thread, nullptr, worker, nullptr);
    pthread_join(thread, nullptr);

    sink = overloaded(sink + 0.5) > 0;
    registers();
    for (int i = 1; i < count; i++) plugin(arguments[i]);
}
