// Arithmetic on f16 and bf16, alone and in pairs. The host computes in double and rounds once.
#pragma once

#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>

#include <algorithm>
#include <cmath>

#include "features.h"

// A format of so many significant bits, whose values are multiples of 2 to the `finest`.
struct Format {
    int bits, finest;

    float operator()(double value) const {
        int exponent;
        std::frexp(value, &exponent);
        int unit = std::max(exponent - bits, finest);
        return std::ldexp(std::nearbyint(std::ldexp(value, -unit)), unit);
    }
};

constexpr Format F16{11, -24}, BF16{8, -133};

// Of either sign, and below 64. Some, and many of their products, are denormal as f16.
__host__ __device__ inline float sample(unsigned i) {
    return int(noise(i)) / 256 * (1.0f / (1 << 17)) / (1 << i % 11 * 2);
}

template <typename T>
void arithmetic(Check& check, Format round) {
    auto a = [=](unsigned i) -> double { return round(sample(i)); };
    auto b = [=](unsigned i) { return a(i + COUNT); };
    compare(check, "conversion", [] __device__(unsigned i) { return float(T(sample(i))); },
            [=](unsigned i) { return float(a(i)); });
    compare(check, "sum", [] __device__(unsigned i) { return float(T(sample(i)) + T(sample(i + COUNT))); },
            [=](unsigned i) { return round(a(i) + b(i)); });
    compare(check, "product", [] __device__(unsigned i) { return float(T(sample(i)) * T(sample(i + COUNT))); },
            [=](unsigned i) { return round(a(i) * b(i)); });
    compare(check, "order", [] __device__(unsigned i) { return int(T(sample(i)) < T(sample(i + COUNT))); },
            [=](unsigned i) { return int(a(i) < b(i)); });
}

inline void halves(Check& check) {
    arithmetic<__half>(check, F16);
    arithmetic<__hip_bfloat16>(check, BF16);
    compare(
        check, "pairs of f16",
        [] __device__(unsigned i) {
            __half2 a = __floats2half2_rn(sample(i), sample(i + 1));
            __half2 fused = __hfma2(a, __lowhigh2highlow(a), __hneg2(a));
            return double(__low2float(fused)) + 3.0 * __high2float(fused);
        },
        [](unsigned i) {
            double low = F16(sample(i)), high = F16(sample(i + 1));
            return double(F16(low * high - low)) + 3.0 * F16(low * high - high);
        });
    compare(
        check, "pairs of bf16",
        [] __device__(unsigned i) {
            __hip_bfloat162 a = __float22bfloat162_rn(make_float2(sample(i), sample(i + 1)));
            __hip_bfloat162 square = __hmul2(a, a);
            return double(__low2float(square)) - __high2float(square);
        },
        [](unsigned i) {
            double low = BF16(sample(i)), high = BF16(sample(i + 1));
            return double(BF16(low * low)) - BF16(high * high);
        });
}
