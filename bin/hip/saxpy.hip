// y = a * x + y, one thread for each element.
// Usage: saxpy [ELEMENTS [LAUNCHES]]
#include "../common/check.h"

__global__ void saxpy(unsigned n, float a, const float* x, float* y) {
    unsigned i = thread_index();
    if (i < n) y[i] = a * x[i] + y[i];
}

int main(int argc, char** argv) {
    const int n = argument(argc, argv, 1, 100'000);
    // With at most this many launches, every value is a whole number that a float holds exactly.
    const int launches = argument(argc, argv, 2, 1, 1'000'000);
    auto x_at = [](size_t i) { return float(i % 7); };
    auto y_at = [](size_t i) { return float(i % 1000); };

    DeviceArray x(generate(n, x_at)), y(generate(n, y_at));
    {
        Range range("compute");
        for (int launch = 0; launch < launches; ++launch)
            saxpy<<<blocks(n, 256), 256>>>(n, 2.0f, x.data, y.data);
        finish_kernels();
    }

    Check check;
    check.each("y", y.download(), [&](size_t i) { return 2.0f * launches * x_at(i) + y_at(i); });
    return check.verdict();
}
