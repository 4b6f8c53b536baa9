// Leaves annotated code by an exception, by a jump and by the end of its thread.
#include <pthread.h>

#include <csetjmp>
#include <stdexcept>

#include "scope.h"

static std::jmp_buf way_out;

static void descend(int depth) {
    SCOPE_REGION("thrown through");
    if (depth == 1) throw std::runtime_error("deep");
    if (depth > 1) descend(depth - 1);
}

static void jump() {
    SCOPE_BEGIN("jumped out of");
    std::longjmp(way_out, 1);
}

static void *end_thread(void *) {
    SCOPE_REGION("thread ended in");
    pthread_exit(nullptr);
}

int main() {
    scope_init("t", 0);
    for (int i = 0; i < 100; i++) {
        try {
            descend(10);
        } catch (const std::runtime_error &) {
            SCOPE_REGION("caught");
        }
    }
    if (!setjmp(way_out)) jump();
    SCOPE_END("jumped out of");
    pthread_t thread;
    pthread_create(&thread, nullptr, end_thread, nullptr);
    pthread_join(thread, nullptr);
    return scope_finalize();
}
