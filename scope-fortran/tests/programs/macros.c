/* Regions marked with the macros, as C and as C++. The test finds each line by its comment. */
#include <scope.h>

static void solve(int early) {
    SCOPE_BEGIN("solve"); /* first begin */
    if (early) {
        SCOPE_END("solve");
        return;
    }
    SCOPE_END("solve"); /* first end */
}

static void guarded(int early) {
    SCOPE_REGION("guarded"); /* guard */
    if (early) return;
    SCOPE_REGION("second in its block");
}

int main(void) {
    /* A cached handle must not outlive its session, in which the same names have other handles. */
    for (int session = 1; session <= 2; session++) {
        scope_init("t", SCOPE_LAUNCHER_RANK);
        if (session == 2) scope_region("shifts the handles");
        for (int i = 1; i <= 3; i++) {
            char name[8];
            strcpy(name, i % 2 ? "odd" : "even");
            solve(i == 1);
            guarded(i == 1);
            SCOPE_BEGIN(name);
            SCOPE_END(name);
        }
        SCOPE_BEGIN("solve"); /* second begin */
        SCOPE_END("solve");   /* second end */
        scope_finalize();
    }
    return 0;
}
