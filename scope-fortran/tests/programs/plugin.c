#include "scope.h"

void plugin_work(void) {
    scope_begin_name("plugin");
    scope_end_name("plugin");
}
