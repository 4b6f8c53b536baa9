/* The C and C++ interface of the scope profiler (C99 or C++11).
 *
 *     scope_init("profile", SCOPE_LAUNCHER_RANK);
 *     SCOPE_BEGIN("solve");
 *     solve();
 *     SCOPE_END("solve");
 *     scope_finalize();
 *
 * Link libscope_fortran.a; a C program needs no Fortran runtime. Any thread may call any function.
 *
 * Most operations come in two forms. The plain one takes NUL-terminated strings and explains a
 * failure on stderr. The `scope_try_` one takes strings with their lengths and prints nothing: it
 * leaves the explanation to scope_last_error(). The Fortran module is written over the latter.
 * Strings are copied, and a null string is an empty one.
 *
 * A name that ends in `_` is this header's own, and may change with any release.
 */
#ifndef SCOPE_FORTRAN_SCOPE_H
#define SCOPE_FORTRAN_SCOPE_H

/* The version of this header. To compare: #if SCOPE_VERSION_AT_LEAST(0, 1, 0) */
#define SCOPE_VERSION "0.1.0"
#define SCOPE_VERSION_MAJOR 0
#define SCOPE_VERSION_MINOR 1
#define SCOPE_VERSION_PATCH 0
#define SCOPE_VERSION_AT_LEAST(major, minor, patch) \
    (SCOPE_VERSION_MAJOR != (major)   ? SCOPE_VERSION_MAJOR > (major) \
     : SCOPE_VERSION_MINOR != (minor) ? SCOPE_VERSION_MINOR > (minor) \
                                      : SCOPE_VERSION_PATCH >= (patch))

/* In an instrumented build, these functions must not become regions around the ones they begin. */
#ifdef __GNUC__
#define SCOPE_INLINE_ static inline __attribute__((no_instrument_function))
#else
#define SCOPE_INLINE_ static inline
#endif

#include <errno.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Statuses and limits ---- */

enum {
    SCOPE_OK = 0,
    SCOPE_ERR_INACTIVE = 1,
    SCOPE_ERR_NO_CLOCK = 2,
    SCOPE_ERR_NO_MEMORY = 3,
    SCOPE_ERR_IO = 4,
    SCOPE_ERR_UNMATCHED_END = 5,
    SCOPE_ERR_OPEN_SCOPES = 6,
    SCOPE_ERR_INVALID_ARGUMENT = 7,
    SCOPE_ERR_DEPTH = 8
};

enum {
    SCOPE_MAX_NAME = 128, /* longer names are cut at the last whole character within these bytes */
    SCOPE_MAX_DEPTH = 64  /* open calls of one region on one thread */
};

/* Explains this thread's latest failure. The text lasts until its next one. */
const char *scope_last_error(void);

/* Prints scope_last_error() on stderr unless `status` is SCOPE_OK or SCOPE_ERR_INACTIVE, and
 * returns `status`. */
int scope_warn(int status);

SCOPE_INLINE_ size_t scope_length_(const char *text) { return text ? strlen(text) : 0; }

/* ---- The session ---- */

/* As a rank: the one that mpirun or srun gave this process, else 0. */
#define SCOPE_LAUNCHER_RANK (-INT64_MAX)

int scope_try_init(const char *prefix, size_t prefix_length, int64_t rank);
int scope_try_flush(void);
int scope_try_reset(void);
int scope_try_finalize(void);

/* Starts a session that writes <prefix>_rank<NNNNN>.spt, or joins the one of a Rust host. */
SCOPE_INLINE_ int scope_init(const char *prefix, int64_t rank) {
    return scope_warn(scope_try_init(prefix, scope_length_(prefix), rank));
}

/* Saves the completed calls and goes on recording. */
SCOPE_INLINE_ int scope_flush(void) { return scope_warn(scope_try_flush()); }

/* Forgets the measurements and keeps the handles. Refused while a call is open. */
SCOPE_INLINE_ int scope_reset(void) { return scope_warn(scope_try_reset()); }

/* Saves the completed calls and stops. After a failed write it can be called again. */
SCOPE_INLINE_ int scope_finalize(void) { return scope_warn(scope_try_finalize()); }

/* Whether calls are being recorded. */
int scope_is_active(void);

/* Nanoseconds on the clock of the trace. */
int64_t scope_now_ns(void);

/* ---- Regions ---- */

/* Names a region until the next session starts. Handles count from 1; 0 is no region. */
typedef int64_t scope_handle;

/* The completed calls of a region, on all threads, in inclusive nanoseconds. */
typedef struct scope_stats {
    int64_t calls, total_ns, min_ns, max_ns;
} scope_stats;

int scope_try_region(const char *name, size_t name_length, const char *file, size_t file_length,
                     int64_t line, scope_handle *region);
int scope_try_begin(scope_handle region);
int scope_try_end(scope_handle region);
int scope_try_begin_name(const char *name, size_t name_length);
int scope_try_end_name(const char *name, size_t name_length);
int scope_try_get_stats(scope_handle region, scope_stats *stats);

/* The handle of `name`, which is written at `file`:`line`. A negative line is unknown. */
SCOPE_INLINE_ scope_handle scope_region_at(const char *name, const char *file, int64_t line) {
    scope_handle region;
    scope_warn(scope_try_region(name, scope_length_(name), file, scope_length_(file), line, &region));
    return region;
}

/* The handle of `name`, or 0 outside a session. */
SCOPE_INLINE_ scope_handle scope_region(const char *name) { return scope_region_at(name, "", -1); }

/* Time one call. Both ends belong on one thread, and a refused begin still needs its end. */
void scope_begin(scope_handle region);
void scope_end(scope_handle region);

/* The same by name, at the price of a look-up. */
SCOPE_INLINE_ int scope_begin_name(const char *name) {
    return scope_warn(scope_try_begin_name(name, scope_length_(name)));
}
SCOPE_INLINE_ int scope_end_name(const char *name) {
    return scope_warn(scope_try_end_name(name, scope_length_(name)));
}

/* Still answers after scope_finalize(). */
SCOPE_INLINE_ int scope_get_stats(scope_handle region, scope_stats *stats) {
    return scope_warn(scope_try_get_stats(region, stats));
}

/* The calls begun so far, open ones included. */
int64_t scope_num_calls(scope_handle region);

/* ---- Parents across threads ---- */

/* A call that other threads can work for. It may be copied, and may outlast the call. */
typedef struct scope_parent {
    uint64_t words_[4];
} scope_parent;

/* As scope_current_parent(), for a language that cannot take a struct as a result. */
void scope_get_parent(scope_parent *parent);

/* This thread's innermost open call, or the parent that it has adopted since that began. */
SCOPE_INLINE_ scope_parent scope_current_parent(void) {
    scope_parent parent;
    scope_get_parent(&parent);
    return parent;
}

/* Between these two, this thread's calls nest in `parent`. One of another session is ignored. */
void scope_adopt(const scope_parent *parent);
void scope_release(const scope_parent *parent);

/* ---- Frames ---- */

int scope_try_frame_begin(int64_t step);
int scope_try_frame_end(void);
int scope_try_frame_set(const char *name, size_t name_length, double value);
int scope_try_frame_set_elapsed(const char *name, size_t name_length);
int scope_try_frame_set_heap(int64_t model_bytes, int64_t secondary_bytes);
int scope_try_record_time(const char *path, size_t path_length, double seconds);
int scope_try_assign_time(const char *path, size_t path_length, double seconds);
int scope_try_declare_scalars(const char *const *names, const size_t *lengths, size_t count);
int scope_try_declare_paths(const char *const *paths, const size_t *lengths, size_t count,
                            int with_defaults);

/* Bracket one time step. */
SCOPE_INLINE_ int scope_frame_begin(int64_t step) { return scope_warn(scope_try_frame_begin(step)); }
SCOPE_INLINE_ int scope_frame_end(void) { return scope_warn(scope_try_frame_end()); }

/* Sets a scalar of the open frame. */
SCOPE_INLINE_ int scope_frame_set(const char *name, double value) {
    return scope_warn(scope_try_frame_set(name, scope_length_(name), value));
}

/* Sets a scalar to the seconds since the frame began. */
SCOPE_INLINE_ int scope_frame_set_elapsed(const char *name) {
    return scope_warn(scope_try_frame_set_elapsed(name, scope_length_(name)));
}

/* Sets the two heap figures of the open frame. */
SCOPE_INLINE_ int scope_frame_set_heap(int64_t model_bytes, int64_t secondary_bytes) {
    return scope_warn(scope_try_frame_set_heap(model_bytes, secondary_bytes));
}

/* Adds time that was measured elsewhere to a path of the open frame. */
SCOPE_INLINE_ int scope_record_time(const char *path, double seconds) {
    return scope_warn(scope_try_record_time(path, scope_length_(path), seconds));
}

/* Overwrites the time of a path in the open frame. */
SCOPE_INLINE_ int scope_assign_time(const char *path, double seconds) {
    return scope_warn(scope_try_assign_time(path, scope_length_(path), seconds));
}

/* Replaces the default list of scalars. Null `lengths` stand for NUL-terminated strings. */
SCOPE_INLINE_ int scope_declare_scalars(const char *const *names, size_t count) {
    return scope_warn(scope_try_declare_scalars(names, NULL, count));
}

/* Lists paths that the export has even if they are never timed. */
SCOPE_INLINE_ int scope_declare_paths(const char *const *paths, size_t count, int with_defaults) {
    return scope_warn(scope_try_declare_paths(paths, NULL, count, with_defaults));
}

/* ---- The timer table ---- */

/* Flags of the table, to be combined with `|`. With neither of a pair, the settings decide. */
enum {
    SCOPE_REPORT_ASCII = 1, /* how the rules are drawn */
    SCOPE_REPORT_UNICODE = 2,
    SCOPE_REPORT_BY_TIME = 4, /* the order of siblings */
    SCOPE_REPORT_BY_NAME = 8,
    SCOPE_REPORT_EXCLUSIVE = 16, /* whether there is a column of exclusive times */
    SCOPE_REPORT_NO_EXCLUSIVE = 32
};

/* Points `table` at the text, which lasts until this thread asks for another table. */
int scope_try_report(const char *title, size_t title_length, const char *denominator,
                     size_t denominator_length, int flags, const char **table, size_t *table_length);

/* Records that the text could not be written, and returns SCOPE_ERR_IO. */
int scope_report_failed(const char *cause, size_t cause_length);

/* Prints the table. `denominator` names the scalar whose sum is 100%. An empty title or
 * denominator is that of the settings, and a null stream is stdout. */
SCOPE_INLINE_ int scope_print_report(FILE *stream, const char *title, const char *denominator,
                                     int flags) {
    const char *table;
    size_t length;
    int status = scope_try_report(title, scope_length_(title), denominator,
                                  scope_length_(denominator), flags, &table, &length);
    if (status == SCOPE_OK && fwrite(table, 1, length, stream ? stream : stdout) != length) {
        const char *cause = strerror(errno);
        status = scope_report_failed(cause, strlen(cause));
    }
    return scope_warn(status);
}

/* ---- What the macros and guards expand to ---- */

/* An open call. It knows its session, so that it never ends a call of a later one. 0 is no call. */
typedef int64_t scope_call;

/* Begin and end a call of `name`, and note where. `file` is recognised by its address. */
scope_call scope_begin_at(const char *name, size_t name_length, const char *file,
                          size_t file_length, int64_t line);
void scope_end_at(const char *name, size_t name_length, const char *file, size_t file_length,
                  int64_t line);

scope_call scope_enter(scope_handle region);
void scope_leave(scope_call call);

SCOPE_INLINE_ scope_call scope_begin_at_(const char *name, const char *file, int line) {
    return scope_begin_at(name, scope_length_(name), file, scope_length_(file), line);
}
SCOPE_INLINE_ void scope_end_at_(const char *name, const char *file, int line) {
    scope_end_at(name, scope_length_(name), file, scope_length_(file), line);
}
SCOPE_INLINE_ void scope_leave_(scope_call *call) { scope_leave(*call); }

#ifdef __cplusplus
}

namespace scope {

/* Times a region until it is destroyed or stopped, on the thread that made it. */
class Guard {
public:
    explicit Guard(scope_handle region) noexcept : call_(scope_enter(region)) {}
    explicit Guard(const char *name, const char *file = "", int line = -1) noexcept
        : call_(scope_begin_at_(name, file, line)) {}
    Guard(Guard &&other) noexcept : call_(other.call_) { other.call_ = 0; }
    Guard(const Guard &) = delete;
    Guard &operator=(const Guard &) = delete;
    ~Guard() { stop(); }

    /* Ends the call early. */
    void stop() noexcept {
        scope_leave(call_);
        call_ = 0;
    }

    /* Ends the call and begins one of `region`. */
    void restart(scope_handle region) noexcept {
        stop();
        call_ = scope_enter(region);
    }

private:
    scope_call call_;
};

} /* namespace scope */
#endif

/* ---- Macros ----
 *
 * SCOPE_BEGIN(name) and SCOPE_END(name) time the statements between them, and note the file and
 * both lines. SCOPE_REGION(name) times the rest of its block, however that is left; in C it needs
 * GCC or Clang. With SCOPE_OFF defined, all three compile to nothing.
 */
#define SCOPE_PASTE_(a, b) a##b
#define SCOPE_LOCAL_(n) SCOPE_PASTE_(scope_guard_, n)
#ifdef __COUNTER__
#define SCOPE_UNIQUE_ SCOPE_LOCAL_(__COUNTER__)
#else
#define SCOPE_UNIQUE_ SCOPE_LOCAL_(__LINE__)
#endif

#ifdef SCOPE_OFF
/* `sizeof` keeps a variable that only names a region from being reported as unused. */
#define SCOPE_BEGIN(name) ((void)sizeof(name))
#define SCOPE_END(name) ((void)sizeof(name))
#define SCOPE_REGION(name) ((void)sizeof(name))
#else
#define SCOPE_BEGIN(name) ((void)scope_begin_at_(name, __FILE__, __LINE__))
#define SCOPE_END(name) scope_end_at_(name, __FILE__, __LINE__)
#if defined(__cplusplus)
#define SCOPE_REGION(name) const ::scope::Guard SCOPE_UNIQUE_(name, __FILE__, __LINE__)
#elif defined(__GNUC__)
#define SCOPE_REGION(name) \
    __attribute__((cleanup(scope_leave_), unused)) scope_call SCOPE_UNIQUE_ = \
        scope_begin_at_(name, __FILE__, __LINE__)
#endif
#endif

#endif /* SCOPE_FORTRAN_SCOPE_H */
