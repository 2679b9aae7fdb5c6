// Runs the features that a program's arguments name. They share a program because compiling HIP's
// headers takes longer than anything that they do.
#pragma once

#include <cstring>
#include <initializer_list>

#include "../common/check.h"

struct Feature {
    const char* name;
    void (*run)(Check&);
};

inline int run_features(int argc, char** argv, std::initializer_list<Feature> features) {
    Check check;
    // Without arguments, the empty name is refused below.
    for (int i = 1; i < argc || i == 1; ++i) {
        const char* name = i < argc ? argv[i] : "";
        auto feature = features.begin();
        while (feature != features.end() && std::strcmp(feature->name, name) != 0) ++feature;
        if (feature == features.end()) {
            std::fprintf(stderr, "argument %d: `%s` is none of:", i, name);
            for (auto known : features) std::fprintf(stderr, " %s", known.name);
            std::fputc('\n', stderr);
            return 2;
        }
        Range range(name);
        feature->run(check);
    }
    return check.verdict();
}

// The work-items of most kernels here, in two work-groups.
constexpr unsigned GROUP = 128, COUNT = 2 * GROUP;

template <typename Function, typename T>
__global__ void map(Function function, T* out) {
    out[thread_index()] = function(thread_index());
}

// Each work-item's `on_device(i)` must equal the host's `expected(i)`.
template <typename Function, typename Expected>
void compare(Check& check, const char* what, Function on_device, Expected expected) {
    DeviceArray<decltype(expected(0u))> out(COUNT);
    map<<<COUNT / GROUP, GROUP>>>(on_device, out.data);
    finish_kernels();
    check.each(what, out.download(), expected);
}

// The same function must give the same on the device and on the host.
template <typename Function>
void compare(Check& check, const char* what, Function function) {
    compare(check, what, function, function);
}

// Bits that look random, for the device and the host.
__host__ __device__ inline unsigned noise(unsigned i) {
    i = (i + 1) * 0x9e3779b9u;
    return (i ^ i >> 15) * 0x85ebca6bu;
}

// Any kernel, to show that the device works.
inline void launch(Check& check) {
    compare(check, "launch", [] __host__ __device__(unsigned i) { return noise(i); });
}
