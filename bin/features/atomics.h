// Atomics on integers, floats and doubles: in device memory, in LDS, and shared with the host.
// Every operation gives the same in any order.
#pragma once

#include <algorithm>

#include "features.h"

struct Tally {
    unsigned sum = 0, difference = 0, all = ~0u, any = 0, parity = 0, wrapped_up = 0, wrapped_down = 0;
    unsigned product = 1, swapped = 0, swapped_out = 0;
    int least = 0, most = 0;
    unsigned long long wide_sum = 0, wide_most = 0, wide_product = 1;
    float float_sum = 0, float_most = 0, unsafe_float_sum = 0;
    double double_sum = 0, double_least = 0, unsafe_double_sum = 0;
};

template <typename T>
__device__ void atomic_multiply(T* target, T factor) {
    T seen = 0, assumed;
    do {
        assumed = seen;
        seen = atomicCAS(target, assumed, assumed * factor);
    } while (seen != assumed);
}

// Inlined, so that the compiler knows the address space and uses its own instructions.
__device__ __forceinline__ void count_atomically(Tally& tally, unsigned i) {
    unsigned bits = noise(i);
    unsigned long long wide = 1ull * bits * bits;
    atomicAdd(&tally.sum, bits);
    atomicSub(&tally.difference, i);
    atomicAnd(&tally.all, ~(1u << i % 20));
    atomicOr(&tally.any, 1u << i % 24);
    atomicXor(&tally.parity, bits);
    atomicInc(&tally.wrapped_up, 6);
    atomicDec(&tally.wrapped_down, 6);
    atomic_multiply(&tally.product, bits | 1);
    atomicAdd(&tally.swapped_out, atomicExch(&tally.swapped, bits));
    atomicMin(&tally.least, int(bits));
    atomicMax(&tally.most, int(bits));
    atomicAdd(&tally.wide_sum, wide);
    atomicMax(&tally.wide_most, wide);
    atomic_multiply(&tally.wide_product, wide | 1);
    atomicAdd(&tally.float_sum, i * 0.25f);
    atomicMax(&tally.float_most, float(int(bits)));
    unsafeAtomicAdd(&tally.unsafe_float_sum, i * 0.25f);
    atomicAdd(&tally.double_sum, bits * 0.5);
    atomicMin(&tally.double_least, double(int(bits)));
    unsafeAtomicAdd(&tally.unsafe_double_sum, bits * 0.5);
}

inline void check_tally(Check& check, const char* place, const Tally& found, unsigned count) {
    Tally tally;
    for (unsigned i = 0; i < count; ++i) {
        unsigned bits = noise(i);
        unsigned long long wide = 1ull * bits * bits;
        tally.sum += bits, tally.difference -= i, tally.product *= bits | 1;
        tally.all &= ~(1u << i % 20), tally.any |= 1u << i % 24, tally.parity ^= bits;
        tally.wrapped_up = (tally.wrapped_up + 1) % 7;
        tally.wrapped_down = (tally.wrapped_down + 6) % 7;
        tally.least = std::min(tally.least, int(bits)), tally.most = std::max(tally.most, int(bits));
        tally.wide_sum += wide, tally.wide_product *= wide | 1;
        tally.wide_most = std::max(tally.wide_most, wide);
        tally.unsafe_float_sum = tally.float_sum += i * 0.25f;
        tally.unsafe_double_sum = tally.double_sum += bits * 0.5;
    }
    tally.float_most = tally.most, tally.double_least = tally.least;
    // What was not swapped out is still there.
    tally.swapped = found.swapped, tally.swapped_out = tally.sum - found.swapped;
    auto fields = [](const Tally& t) {
        return std::vector<long double>{
            1.0L * t.sum, 1.0L * t.difference, 1.0L * t.all, 1.0L * t.any, 1.0L * t.parity,
            1.0L * t.wrapped_up, 1.0L * t.wrapped_down, 1.0L * t.product, 1.0L * t.swapped_out,
            1.0L * t.least, 1.0L * t.most, 1.0L * t.wide_sum, 1.0L * t.wide_most,
            1.0L * t.wide_product, t.float_sum, t.float_most, t.unsafe_float_sum, t.double_sum,
            t.double_least, t.unsafe_double_sum};
    };
    check.each(place, fields(found), [expected = fields(tally)](size_t i) { return expected[i]; });
}

__global__ void count_in_memory(Tally* tally) { count_atomically(*tally, thread_index()); }

__global__ void count_in_lds(Tally* out) {
    alignas(Tally) __shared__ char storage[sizeof(Tally)];
    Tally& tally = *reinterpret_cast<Tally*>(storage);
    if (threadIdx.x == 0) tally = Tally();
    __syncthreads();
    count_atomically(tally, threadIdx.x);
    __syncthreads();
    if (threadIdx.x == GROUP - 1) *out = tally;
}

__global__ void count_with_host(unsigned* sum) { atomicAdd_system(sum, thread_index()); }

inline void atomics(Check& check) {
    DeviceArray in_memory(std::vector<Tally>(1)), in_lds(std::vector<Tally>(1));
    count_in_memory<<<COUNT / GROUP, GROUP>>>(in_memory.data);
    count_in_lds<<<1, GROUP>>>(in_lds.data);
    finish_kernels();
    check_tally(check, "device memory", in_memory.download()[0], COUNT);
    check_tally(check, "LDS", in_lds.download()[0], GROUP);

    // The host adds to the same word for as long as the kernel runs.
    constexpr unsigned MANY = 256 * GROUP;
    unsigned *sum, by_host = 0;
    HIP_CHECK(hipHostMalloc(&sum, sizeof *sum, hipHostMallocCoherent));
    *sum = 0;
    count_with_host<<<MANY / GROUP, GROUP>>>(sum);
    HIP_CHECK(hipGetLastError());
    do {
        for (int i = 0; i < 1000; ++i, ++by_host) __atomic_fetch_add(sum, 1, __ATOMIC_RELAXED);
    } while (hipStreamQuery(nullptr) == hipErrorNotReady);
    HIP_CHECK(hipDeviceSynchronize());
    check.that("no addition of the host or the GPU is lost", *sum == by_host + MANY / 2 * (MANY - 1));
    HIP_CHECK(hipHostFree(sum));
}
