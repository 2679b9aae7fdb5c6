// A dot product and a maximum, as two reductions over arrays that are mapped once.
// Usage: reduction [ELEMENTS]
#include "../common/check.h"

#include <omp.h>

// Each kernel counts the iterations that ran on the host: OpenMP falls back to it without a word.
double dot(int n, const double* a, const double* b, int& on_host) {
    Range range("dot");
    double sum = 0;
#pragma omp target teams distribute parallel for num_teams(8) reduction(+ : sum, on_host)
    for (int i = 0; i < n; ++i) {
        sum += a[i] * b[i];
        on_host += omp_is_initial_device();
    }
    return sum;
}

double maximum(int n, const double* a, int& on_host) {
    Range range("maximum");
    double most = 0;
#pragma omp target teams distribute parallel for num_teams(8) reduction(max : most) \
    reduction(+ : on_host)
    for (int i = 0; i < n; ++i) {
        most = a[i] > most ? a[i] : most;
        on_host += omp_is_initial_device();
    }
    return most;
}

int main(int argc, char** argv) {
    const int n = argument(argc, argv, 1, 20'000);
    // Whole numbers make the sum exact in any order.
    const auto first = generate(n, [](size_t i) { return double(scramble(2 * i) % 1'000'000); });
    const auto second = generate(n, [](size_t i) { return double(scramble(2 * i + 1) % 10); });
    const double *a = first.data(), *b = second.data();

    int on_host = 0;
    std::vector<double> found;
#pragma omp target data map(to : a[0 : n], b[0 : n])
    found = {dot(n, a, b, on_host), maximum(n, a, on_host)};

    double expected[2] = {};
    for (int i = 0; i < n; ++i) {
        expected[0] += a[i] * b[i];
        if (a[i] > expected[1]) expected[1] = a[i];
    }

    Check check;
    check.that("the loops run on a GPU", on_host == 0);
    check.each("dot product and maximum", found, [&](size_t i) { return expected[i]; });
    return check.verdict();
}
