// What scope.h adds for C++.
#include <utility>

#include "scope.h"

int main() {
    scope_init("run", 0);
    const scope_handle region = scope_region("region");
    {
        SCOPE_REGION("macro");
        scope::Guard by_name("name"), by_place("place", __FILE__, __LINE__), by_handle(region);
        scope::Guard moved(std::move(by_handle));
        moved.restart(region);
        moved.stop();
        static_assert(noexcept(moved.stop()) && noexcept(moved.restart(region)), "neither throws");
    }
    return scope_num_calls(region) != 2 || scope_finalize() != SCOPE_OK;
}
