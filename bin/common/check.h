// What the workloads share: ranges, arguments, comparing results with the host's, and HIP buffers.
//
// A workload prints PASS and exits 0, or says what differs and exits 1. Bad arguments exit 2.
#pragma once

#include <rocprofiler-sdk-roctx/roctx.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

// A ROCTx range that lasts as long as its scope.
struct Range {
    explicit Range(const char* name) { roctxRangePush(name); }
    ~Range() { roctxRangePop(); }
    Range(const Range&) = delete;
};

// Hides its scope from the profiler, on every thread.
struct Pause {
    Pause() { roctxProfilerPause(0); }
    ~Pause() { roctxProfilerResume(0); }
    Pause(const Pause&) = delete;
};

// Argument `position` as a number from 1 to `most`, or `fallback` if it was not given.
inline int argument(int argc, char** argv, int position, int fallback, int most = 1 << 28) {
    if (position >= argc) return fallback;
    char* end = nullptr;
    long value = std::strtol(argv[position], &end, 10);
    if (*end != '\0' || value < 1 || value > most) {
        std::fprintf(stderr, "argument %d: `%s` is not a whole number from 1 to %d\n", position,
                     argv[position], most);
        std::exit(2);
    }
    return static_cast<int>(value);
}

// The values `make(0)` to `make(count - 1)`.
template <typename Make>
auto generate(size_t count, Make make) {
    std::vector<decltype(make(size_t{}))> values(count);
    for (size_t i = 0; i < count; ++i) values[i] = make(i);
    return values;
}

// Bits that look random but are the same in every run.
inline unsigned scramble(size_t i) {
    unsigned long long bits = (i + 1) * 0x9e3779b97f4a7c15ull;
    return static_cast<unsigned>(((bits ^ bits >> 29) * 0xbf58476d1ce4e5b9ull) >> 32);
}

// Gathers a workload's comparisons into its verdict.
class Check {
public:
    // Each `found[i]` must be close to `expected(i)`, as `close` judges.
    template <typename T, typename Expected, typename Close>
    void each(const char* what, const std::vector<T>& found, Expected expected, Close close) {
        size_t wrong = 0;
        for (size_t i = 0; i < found.size(); ++i) {
            auto wanted = expected(i);
            if (close(found[i], wanted) || wrong++ > 0) continue;
            std::printf("FAIL %s[%zu]: expected %.20Lg, found %.20Lg\n", what, i,
                        static_cast<long double>(wanted), static_cast<long double>(found[i]));
        }
        if (wrong == 0) return;
        std::printf("FAIL %s: %zu of %zu values are wrong\n", what, wrong, found.size());
        failed = true;
    }

    // Each `found[i]` must equal `expected(i)`.
    template <typename T, typename Expected>
    void each(const char* what, const std::vector<T>& found, Expected expected) {
        each(what, found, expected, [](T a, T b) { return a == b; });
    }

    void that(const char* what, bool holds) {
        if (!holds) std::printf("FAIL expected that %s\n", what);
        failed |= !holds;
    }

    // The exit status.
    int verdict() const {
        if (!failed) std::puts("PASS");
        return failed ? 1 : 0;
    }

private:
    bool failed = false;
};

#ifdef __HIP__
#include <hip/hip_runtime.h>

#define HIP_CHECK(call) hip_check((call), #call, __FILE_NAME__, __LINE__)

inline void hip_check(hipError_t status, const char* call, const char* file, int line) {
    if (status == hipSuccess) return;
    std::printf("FAIL %s:%d: %s gave %s\n", file, line, call, hipGetErrorName(status));
    std::exit(1);
}

// Reports a launch that was refused, then waits for all work on the device.
inline void finish_kernels() {
    HIP_CHECK(hipGetLastError());
    HIP_CHECK(hipDeviceSynchronize());
}

// How many blocks of `size` threads cover `count` items.
inline unsigned blocks(size_t count, unsigned size) { return (count + size - 1) / size; }

// The calling thread's place in a one-dimensional grid.
__device__ inline unsigned thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

// An array in device memory.
template <typename T>
struct DeviceArray {
    T* data = nullptr;
    size_t count;

    explicit DeviceArray(size_t count) : count(count) { HIP_CHECK(hipMalloc(&data, bytes())); }
    explicit DeviceArray(const std::vector<T>& values) : DeviceArray(values.size()) {
        Range range("upload");
        HIP_CHECK(hipMemcpy(data, values.data(), bytes(), hipMemcpyHostToDevice));
    }
    ~DeviceArray() { HIP_CHECK(hipFree(data)); }
    DeviceArray(const DeviceArray&) = delete;

    size_t bytes() const { return count * sizeof(T); }

    std::vector<T> download() const {
        Range range("download");
        std::vector<T> values(count);
        HIP_CHECK(hipMemcpy(values.data(), data, bytes(), hipMemcpyDeviceToHost));
        return values;
    }
};
#endif
