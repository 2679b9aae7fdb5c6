// Runs the functions that generate.py writes on the host and on the GPU, and compares their bits.
#pragma once

#include <cmath>

#include "../common/check.h"
#include "operations.h"

constexpr int ITEMS = 250;  // The last wave is partial.
constexpr int RESULTS = 4;

// One input in every type, so that each can hold its own awkward values.
struct Number {
    u64 integer;
    f64 wide;
    f32 single;
    f16 half;
    bf16 brain;
};

struct Inputs {
    Number a, b, c, uniform, other_uniform;
};

BOTH u32 operator&(const Number& number, u32 mask) { return number.integer & mask; }

OPERATION input(const Number& number) {
    if constexpr (is_integer<T>) return T(number.integer);
    else if constexpr (std::is_same_v<T, f64>) return number.wide;
    else if constexpr (std::is_same_v<T, f32>) return number.single;
    else if constexpr (std::is_same_v<T, f16>) return number.half;
    else return number.brain;
}

// Any bits, a small number, or one at an edge of the type: in equal parts.
template <typename T>
T sample(size_t seed) {
    Bits<T> any = u64(scramble(3 * seed)) << 32 | scramble(3 * seed + 1);
    unsigned choice = scramble(3 * seed + 2);
    if (choice % 3 == 0) return T(int(any % 201) - 100) / T(is_integer<T> ? 1 : 8);
    if (choice % 3 == 1) {
        if constexpr (is_integer<T>) return (T(1) << (any % 8 * 8 + 7)) + any / 8 % 3 - 1;
        // Zeros and denormals, or the largest numbers and infinity, with either sign.
        Bits<T> sign = any & Bits<T>(1) << (width<T> - 1), step = any / 2 % 3;
        any = sign | (any % 2 ? step * step : __builtin_bit_cast(Bits<T>, T(INFINITY)) - step);
    }
    T value = __builtin_bit_cast(T, any);
    // A minimum treats a signalling NaN differently from one machine to the next.
    if constexpr (!is_integer<T>) return value != value ? T(NAN) : value;
    return value;
}

inline Number number(size_t seed) {
    return {sample<u64>(seed), sample<f64>(seed), sample<f32>(seed), sample<f16>(seed), sample<bf16>(seed)};
}

struct Function {
    int number;
    void (*on_host)(const Inputs&, u64*);
    void (*kernel)(const Number*, Number, Number, u64*);
};

#define FUNCTION(n)                                                                          \
    BOTH void function_##n(const Inputs& in, u64* out);                                      \
    __global__ void kernel_##n(const Number* own, Number uniform, Number other, u64* out) {  \
        own += threadIdx.x;                                                                  \
        function_##n({own[0], own[1], own[2], uniform, other}, out + RESULTS * threadIdx.x); \
    }                                                                                        \
    BOTH void function_##n(const Inputs& in, u64* out)
#define LISTED(n) {n, function_##n, kernel_##n}

inline int compare(const std::vector<Function>& functions) {
    // Unoptimised frames outgrow HIP's default stack.
    HIP_CHECK(hipDeviceSetLimit(hipLimitStackSize, 16384));
    auto own = generate(ITEMS + 2, number);
    DeviceArray<Number> device_own(own);
    DeviceArray<u64> device_results(ITEMS * RESULTS);
    int differing = 0;
    for (const Function& function : functions) {
        bool differs = false;
        for (size_t round = 0; round < 4 && !differs; ++round) {
            size_t seed = 8 * function.number + 2 * round;
            Number uniform = number(seed), other = number(seed + 1);
            function.kernel<<<1, ITEMS>>>(device_own.data, uniform, other, device_results.data);
            finish_kernels();
            auto found = device_results.download();
            for (int item = 0; item < ITEMS && !differs; ++item) {
                u64 expected[RESULTS];
                function.on_host({own[item], own[item + 1], own[item + 2], uniform, other}, expected);
                for (int at = 0; at < RESULTS && !differs; ++at) {
                    differs = found[RESULTS * item + at] != expected[at];
                    if (!differs) continue;
                    std::printf("FAIL function %d, v%d, round %zu, item %d: host %#llx, device %#llx\n",
                                function.number, at, round, item, expected[at], found[RESULTS * item + at]);
                }
            }
        }
        differing += differs;
    }
    std::printf("%zu functions, %d differ\n", functions.size(), differing);
    return differing != 0;
}
