// Scales a vector on the GPU, for three types. The profiler is paused for `double`.
// Usage: vector-scale [LAUNCHES]
#include "../common/check.h"

#include <omp.h>

constexpr int COUNT = 10'000;

// Returns whether the loop ran on a device: OpenMP falls back to the host without a word.
template <typename T>
bool scale(T factor, const T* in, T* out) {
    int on_device = 0;
#pragma omp target teams distribute parallel for map(to : in[0 : COUNT]) \
    map(from : out[0 : COUNT]) map(tofrom : on_device)
    for (int i = 0; i < COUNT; ++i) {
        out[i] = factor * in[i];
        if (i == 0) on_device = !omp_is_initial_device();
    }
    return on_device;
}

template <typename T>
void check_scale(Check& check, const char* name, int launches) {
    Range range(name);
    const auto in = generate(COUNT, [](size_t i) { return T(scramble(i) % 10'000) / T(8); });
    std::vector<T> out(COUNT);
    for (int launch = 0; launch < launches; ++launch) {
        const T factor = T(launch % 100 + 2);
        check.that("the loop runs on a GPU", scale(factor, in.data(), out.data()));
        check.each(name, out, [&](size_t i) { return factor * in[i]; });
    }
}

int main(int argc, char** argv) {
    const int launches = argument(argc, argv, 1, 1);
    Check check;
    check_scale<int>(check, "scale int", launches);
    {
        Pause pause;
        check_scale<double>(check, "scale double", launches);
    }
    check_scale<float>(check, "scale float", launches);
    return check.verdict();
}
