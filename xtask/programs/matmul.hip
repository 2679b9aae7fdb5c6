// Prints the seconds that the workload's kernel takes for a 512 x 512 product, and those that one
// core of the host takes, vectorised. Fails if the two products differ.
#define main workload_main
#include "../../bin/hip/matmul.hip"
#undef main
#include "seconds.h"

constexpr int N = 512;

[[gnu::noinline]] void multiply_on_host(const float* a, const float* b, float* __restrict c) {
    for (int row = 0; row < N; ++row)
        for (int k = 0; k < N; ++k)
            for (int column = 0; column < N; ++column)
                c[row * N + column] += a[row * N + k] * b[k * N + column];
}

int main() {
    const auto a = generate(N * N, [](size_t i) { return float(scramble(2 * i) % 9); });
    const auto b = generate(N * N, [](size_t i) { return float(scramble(2 * i + 1) % 9); });
    std::vector<float> expected(N * N);
    DeviceArray device_a(a), device_b(b), device_c(expected);
    auto launch = [&](int n) {
        matmul<<<dim3(n / TILE, n / TILE), dim3(TILE, TILE)>>>(n, device_a.data, device_b.data, device_c.data);
        finish_kernels();
    };
    launch(TILE);  // The first launch loads the code.

    const double device = seconds([&] { launch(N); });
    const double host = seconds([&] { multiply_on_host(a.data(), b.data(), expected.data()); });
    std::printf("%g %g\n", device, host);
    return device_c.download() == expected ? 0 : 1;
}
