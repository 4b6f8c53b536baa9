// The guard of scope.h.
#include <scope.h>

#include <stdexcept>
#include <utility>

#include "expect.h"

static int64_t completed(const char *name) {
    scope_stats stats;
    EXPECT(scope_get_stats(scope_region(name), &stats) == SCOPE_OK);
    return stats.calls;
}

int main() {
    {
        scope::Guard before_the_session("early");
        scope_init("t", 0);
    }
    EXPECT(completed("early") == 0);

    try {
        scope::Guard guard("thrown");
        throw std::runtime_error("unwinds");
    } catch (const std::runtime_error &) {
        EXPECT(completed("thrown") == 1);
    }

    {
        scope::Guard first(scope_region("moved"));
        {
            scope::Guard second(std::move(first));
            EXPECT(completed("moved") == 0);
        }
        EXPECT(completed("moved") == 1);
    }

    scope::Guard guard("first");
    guard.restart(scope_region("second"));
    EXPECT(completed("first") == 1 && completed("second") == 0);
    guard.stop();
    guard.stop();
    EXPECT(completed("second") == 1);
    return scope_finalize();
}
