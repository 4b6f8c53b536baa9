/* Records one call of the region that the first argument names, with the prefix "t". Each further
 * argument is a step: "flush", "finalize", "chdir", a plugin to call, or else a shell command. */
#define _POSIX_C_SOURCE 200809L
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "scope.h"

static int call_plugin(const char *file) {
    void (*work)(void);
    void *plugin = dlopen(file, RTLD_NOW);
    if (!plugin) return 1;
    *(void **)&work = dlsym(plugin, "plugin_work");
    work();
    return dlclose(plugin);
}

static int step(const char *what) {
    if (!strcmp(what, "flush")) return scope_flush();
    if (!strcmp(what, "finalize")) return scope_finalize();
    if (!strcmp(what, "chdir")) return chdir("elsewhere");
    if (strstr(what, ".so")) return call_plugin(what);
    return system(what);
}

int main(int count, char **arguments) {
    if (scope_init("t", SCOPE_LAUNCHER_RANK)) return 1;
    scope_begin_name(arguments[1]);
    scope_end_name(arguments[1]);
    for (int i = 2; i < count; i++) {
        if (step(arguments[i])) return 1;
    }
    return scope_finalize();
}
