/* The frames of frames.f90, from C. */
#include <scope.h>

#include "expect.h"

int main(int argc, char **argv) {
    const char *const names[] = {"residual", "step"}, *const paths[] = {"never/timed"};

    EXPECT(scope_frame_begin(1) == SCOPE_ERR_INACTIVE);
    EXPECT(scope_print_report(stdout, NULL, NULL, 0) == SCOPE_ERR_INACTIVE);

    scope_init("t", 0);
    if (CASE("declared")) {
        scope_declare_scalars(names, 2);
        scope_declare_paths(paths, 1, 0);
    } else if (CASE("no scalars")) {
        scope_declare_scalars(NULL, 0);
        scope_declare_paths(paths, 1, 1);
    }

    EXPECT(scope_frame_begin(7) == SCOPE_OK);
    for (int i = 0; i < 3; i++) {
        SCOPE_REGION("solve/sweep");
    }
    scope_frame_set("residual", 0.5);
    scope_frame_set("single", 0.25);
    scope_frame_set("iterations", 12);
    scope_frame_set("cells", 0x1p40);
    scope_frame_set_heap(100, 200);
    scope_frame_set_elapsed("so far");
    scope_record_time("added", 1.0);
    scope_record_time("added", 0.5);
    scope_frame_end();

    scope_frame_begin(INT64_C(1) << 33);
    scope_frame_set_heap(INT64_C(1) << 35, 0);
    scope_assign_time("overwritten", 9.0);
    scope_assign_time("overwritten", 2.5);
    EXPECT(scope_frame_end() == SCOPE_OK);

    if (CASE("table")) {
        puts("before");
        scope_print_report(stdout, NULL, NULL, 0);
        puts("after");
    } else if (CASE("options")) {
        FILE *file = fopen("table.txt", "w");
        scope_print_report(file, "Two steps", "iterations",
                           SCOPE_REPORT_ASCII | SCOPE_REPORT_BY_NAME | SCOPE_REPORT_NO_EXCLUSIVE);
        fclose(file);
        EXPECT(scope_print_report(fopen("table.txt", "r"), NULL, NULL, 0) == SCOPE_ERR_IO);
    }
    scope_finalize();
    return CASE("late table") ? scope_print_report(stdout, NULL, NULL, 0) : 0;
}
