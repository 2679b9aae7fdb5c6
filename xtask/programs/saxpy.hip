// Prints the seconds that the workload's kernel takes for saxpy on 4M floats, and those that one
// core of the host takes, vectorised. Fails if the two results differ.
#define main workload_main
#include "../../bin/hip/saxpy.hip"
#undef main
#include "seconds.h"

constexpr unsigned N = 1 << 22;
constexpr int PASSES = 10;

[[gnu::noinline]] void saxpy_on_host(float a, const float* x, float* __restrict y) {
    for (unsigned i = 0; i < N; ++i) y[i] = a * x[i] + y[i];
}

// The mean of several passes. One more goes before them, which loads the code and fills the caches.
template <typename Pass>
double seconds_per_pass(Pass pass) {
    pass();
    return seconds([&] { for (int n = 0; n < PASSES; ++n) pass(); }) / PASSES;
}

int main() {
    const auto x = generate(N, [](size_t i) { return float(i % 7); });
    auto y = generate(N, [](size_t i) { return float(i % 1000); });
    DeviceArray device_x(x), device_y(y);

    const double device = seconds_per_pass([&] {
        saxpy<<<blocks(N, 256), 256>>>(N, 2.0f, device_x.data, device_y.data);
        finish_kernels();
    });
    const double host = seconds_per_pass([&] { saxpy_on_host(2.0f, x.data(), y.data()); });
    std::printf("%g %g\n", device, host);
    return device_y.download() == y ? 0 : 1;
}
