/* One frame of one call. What is wrong with the settings is said on stderr. */
#include "scope.h"

int main(void) {
    if (scope_init("run", SCOPE_LAUNCHER_RANK) != SCOPE_OK) return 0;
    scope_frame_begin(0);
    SCOPE_BEGIN("kernel");
    SCOPE_END("kernel");
    scope_frame_set_elapsed("wall_step");
    scope_frame_end();
    return scope_finalize();
}
