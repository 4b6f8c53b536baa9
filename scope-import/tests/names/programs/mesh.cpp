#include <cstdio>

namespace grid {
namespace {
inline double square(double x) { // declares square
    return x * x; // in square
}
}

template <class T> struct Mesh {
    T cells[64];
    void sweep(int n);
};

template <class T> __attribute__((noinline)) void Mesh<T>::sweep(int n) { // declares sweep
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        cells[i] = square(cells[i]); // calls square
}
}

int main(int count, char **) {
    grid::Mesh<double> mesh{{1, 2}};
    mesh.sweep(count);
    std::printf("%g\n", mesh.cells[1]);
}
