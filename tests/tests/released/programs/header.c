/* Every name of scope.h, with its type or value. Names that end in `_` are the header's own. */
#include "scope.h"

#define IS(name, value) _Static_assert(name == value, #name " has changed")
/* The compiler compares the types, and the linker must find the function. */
#define HAS(result, name, ...) result (*const has_##name)(__VA_ARGS__) = name

IS(SCOPE_OK, 0);
IS(SCOPE_ERR_INACTIVE, 1);
IS(SCOPE_ERR_NO_CLOCK, 2);
IS(SCOPE_ERR_NO_MEMORY, 3);
IS(SCOPE_ERR_IO, 4);
IS(SCOPE_ERR_UNMATCHED_END, 5);
IS(SCOPE_ERR_OPEN_SCOPES, 6);
IS(SCOPE_ERR_INVALID_ARGUMENT, 7);
IS(SCOPE_ERR_DEPTH, 8);
IS(SCOPE_MAX_NAME, 128);
IS(SCOPE_MAX_DEPTH, 64);
IS(SCOPE_REPORT_ASCII, 1);
IS(SCOPE_REPORT_UNICODE, 2);
IS(SCOPE_REPORT_BY_TIME, 4);
IS(SCOPE_REPORT_BY_NAME, 8);
IS(SCOPE_REPORT_EXCLUSIVE, 16);
IS(SCOPE_REPORT_NO_EXCLUSIVE, 32);
IS(SCOPE_LAUNCHER_RANK, -INT64_MAX);
IS(_Generic((scope_handle)0, int64_t: 1), 1);
IS(_Generic((scope_call)0, int64_t: 1), 1);
IS(sizeof(struct scope_stats), 32);
IS(offsetof(scope_stats, calls), 0);
IS(offsetof(scope_stats, total_ns), 8);
IS(offsetof(scope_stats, min_ns), 16);
IS(offsetof(scope_stats, max_ns), 24);

HAS(const char *, scope_last_error, void);
HAS(int, scope_warn, int);
HAS(int, scope_try_init, const char *, size_t, int64_t);
HAS(int, scope_try_flush, void);
HAS(int, scope_try_reset, void);
HAS(int, scope_try_finalize, void);
HAS(int, scope_init, const char *, int64_t);
HAS(int, scope_flush, void);
HAS(int, scope_reset, void);
HAS(int, scope_finalize, void);
HAS(int, scope_is_active, void);
HAS(int64_t, scope_now_ns, void);
HAS(int, scope_try_region, const char *, size_t, const char *, size_t, int64_t, scope_handle *);
HAS(int, scope_try_begin, scope_handle);
HAS(int, scope_try_end, scope_handle);
HAS(int, scope_try_begin_name, const char *, size_t);
HAS(int, scope_try_end_name, const char *, size_t);
HAS(int, scope_try_get_stats, scope_handle, scope_stats *);
HAS(scope_handle, scope_region_at, const char *, const char *, int64_t);
HAS(scope_handle, scope_region, const char *);
HAS(void, scope_begin, scope_handle);
HAS(void, scope_end, scope_handle);
HAS(int, scope_begin_name, const char *);
HAS(int, scope_end_name, const char *);
HAS(int, scope_get_stats, scope_handle, scope_stats *);
HAS(int64_t, scope_num_calls, scope_handle);
HAS(int, scope_try_frame_begin, int64_t);
HAS(int, scope_try_frame_end, void);
HAS(int, scope_try_frame_set, const char *, size_t, double);
HAS(int, scope_try_frame_set_elapsed, const char *, size_t);
HAS(int, scope_try_frame_set_heap, int64_t, int64_t);
HAS(int, scope_try_record_time, const char *, size_t, double);
HAS(int, scope_try_assign_time, const char *, size_t, double);
HAS(int, scope_try_declare_scalars, const char *const *, const size_t *, size_t);
HAS(int, scope_try_declare_paths, const char *const *, const size_t *, size_t, int);
HAS(int, scope_frame_begin, int64_t);
HAS(int, scope_frame_end, void);
HAS(int, scope_frame_set, const char *, double);
HAS(int, scope_frame_set_elapsed, const char *);
HAS(int, scope_frame_set_heap, int64_t, int64_t);
HAS(int, scope_record_time, const char *, double);
HAS(int, scope_assign_time, const char *, double);
HAS(int, scope_declare_scalars, const char *const *, size_t);
HAS(int, scope_declare_paths, const char *const *, size_t, int);
HAS(int, scope_try_report, const char *, size_t, const char *, size_t, int, const char **, size_t *);
HAS(int, scope_report_failed, const char *, size_t);
HAS(int, scope_print_report, FILE *, const char *, const char *, int);
HAS(scope_call, scope_begin_at, const char *, size_t, const char *, size_t, int64_t);
HAS(void, scope_end_at, const char *, size_t, const char *, size_t, int64_t);
HAS(scope_call, scope_enter, scope_handle);
HAS(void, scope_leave, scope_call);

int main(void) {
    SCOPE_REGION("block");
    SCOPE_BEGIN("pair");
    SCOPE_END("pair");
    return scope_is_active();
}
