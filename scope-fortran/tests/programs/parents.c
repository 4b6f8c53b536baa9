/* A thread works for a call of the one that started it, and then for nobody. */
#include <pthread.h>

#include "scope.h"

static void *work(void *parent) {
    scope_adopt(parent);
    SCOPE_BEGIN("rows");
    SCOPE_END("rows");
    scope_release(parent);
    SCOPE_BEGIN("after");
    SCOPE_END("after");
    return NULL;
}

int main(void) {
    scope_parent parent;
    pthread_t thread;

    scope_init("profile", 0);
    scope_get_parent(NULL);
    scope_adopt(NULL);
    scope_release(NULL);
    SCOPE_BEGIN("solve");
    parent = scope_current_parent();
    if (pthread_create(&thread, NULL, work, &parent) || pthread_join(thread, NULL)) return 1;
    SCOPE_END("solve");
    return scope_finalize();
}
