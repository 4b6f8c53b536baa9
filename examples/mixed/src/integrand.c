#include <scope.h>

double integrand(double x) {
    SCOPE_REGION("integrand");
    return 4 / (1 + x * x);
}
