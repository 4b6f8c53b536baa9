#include <stdio.h>
#include <stdlib.h>

static inline double square(double x) { // declares square
    return x * x; // in square
}

__attribute__((noinline)) static double sweep(const double *a, int n, int unused) { // declares sweep
    double sum = 0;
    if (n < 0) abort(); // is cold
    for (int i = 0; i < n; i++)
        sum += square(a[i]); // calls square
    return sum;
}

double exported(const double *a, int n) { return sweep(a, n, 1) + 1; }

int main(int count, char **arguments) {
    double a[] = {atof(arguments[0]), 2, 3};
    printf("%g\n", exported(a, count));
}
