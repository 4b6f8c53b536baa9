#include <scope.h>

void rust_callback(void);

void c_kernel(void) {
    SCOPE_REGION("c");
    rust_callback();
}
