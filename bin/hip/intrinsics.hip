// HIP's dot products, directed conversions, 8-bit floats and sums over a wave, against the host's.
// AMD's libraries build these from instructions that differ on each architecture.
#include <hip/hip_fp16.h>
#include <hip/hip_fp8.h>

#include <algorithm>
#include <cmath>

#include "../common/check.h"

extern "C" {
__device__ unsigned __ockl_wfred_add_u32(unsigned);
__device__ float __ockl_wfred_max_f32(float);
__device__ unsigned __ockl_wfscan_add_u32(unsigned, bool inclusive);
__device__ uint64_t __ockl_wfscan_xor_u64(uint64_t, bool inclusive);
}

#define BOTH __host__ __device__

constexpr int THREADS = 2048;

struct Input {
    unsigned a, b, c;
    // `x` spans the range of the narrow floats, and a little more on each side.
    float x;
    double y;
};

template <typename To, typename From>
BOTH To as(From from) {
    To to;
    __builtin_memcpy(&to, &from, sizeof(To));
    return to;
}

template <typename T>
BOTH uint64_t bits(T value) {
    uint64_t all = 0;
    __builtin_memcpy(&all, &value, sizeof(T));
    return all;
}

// Two small whole numbers, so that a product of halves is exact.
BOTH float2 small_pair(unsigned from) { return {float(int8_t(from)), float(int8_t(from >> 8))}; }

// The 8-bit formats that the GPU converts with instructions, where it has any.
BOTH __hip_fp8_interpretation_t e4m3(bool is_ocp) { return is_ocp ? __HIP_E4M3 : __HIP_E4M3_FNUZ; }
BOTH __hip_fp8_interpretation_t e5m2(bool is_ocp) { return is_ocp ? __HIP_E5M2 : __HIP_E5M2_FNUZ; }

// The pair is kept in range, where HIP 6.3's two sides agree. Its GPU side does not saturate pairs,
// and its host side tests for overflow before it rounds.
BOTH uint64_t to_fp8(Input in, __hip_fp8_interpretation_t format) {
    const auto limited = [](float value) { return fminf(fmaxf(value, -240), 240); };
    return __hip_cvt_float_to_fp8(in.x, __HIP_SATFINITE, format) << 16 |
           __hip_cvt_float2_to_fp8x2({limited(in.x), limited(in.y)}, __HIP_NOSAT, format);
}

BOTH uint64_t from_fp8(Input in, __hip_fp8_interpretation_t format) {
    const float value = __hip_cvt_fp8_to_halfraw(in.a, format).data;
    return value == value ? bits(value) : 1;
}

template <typename T>
T dot(Input in, int width, bool saturates) {
    const auto part = [&](T all, int at) { return int64_t(T(unsigned(all) << at) >> (32 - width)); };
    int64_t sum = T(in.c);
    for (int at = 0; at < 32; at += width) sum += part(in.a, at) * part(in.b, at);
    using Limits = std::numeric_limits<T>;
    return saturates ? std::clamp<int64_t>(sum, Limits::min(), Limits::max()) : sum;
}

// Rounds up (1), down (-1) or towards zero (0), by a step from the nearest.
template <typename T>
uint64_t rounded(double exact, int direction) {
    const T nearest = T(exact);
    const int sign = exact < 0 ? -1 : 1;
    const double excess = std::abs(double(nearest)) - std::abs(exact);
    return bits(nearest) + (direction == sign ? excess < 0 : -(excess > 0));
}

// Combines `field` over the inputs from `first` up to `last`.
template <typename T, typename Field, typename Combine>
T fold(const Input* first, const Input* last, Field field, T total, Combine combine) {
    for (; first != last; ++first) total = combine(total, T(first->*field));
    return total;
}

// A name, what the GPU computes from `in`, and what the host does. On the host, `wave` and `end`
// bound the inputs of the wave, and `own` points to `in`.
#define CASES(X)                                                                                   \
    X("dot i16", amd_mixed_dot(as<short2>(in.a), as<short2>(in.b), int(in.c), false),              \
      dot<int>(in, 16, false))                                                                     \
    X("dot i8", amd_mixed_dot(as<char4>(in.a), as<char4>(in.b), int(in.c), false),                 \
      dot<int>(in, 8, false))                                                                      \
    X("dot i8, saturated", amd_mixed_dot(as<char4>(in.a), as<char4>(in.b), int(in.c), true),       \
      dot<int>(in, 8, true))                                                                       \
    X("dot u8, saturated", amd_mixed_dot(as<uchar4>(in.a), as<uchar4>(in.b), in.c, true),          \
      dot<unsigned>(in, 8, true))                                                                  \
    X("dot i4", amd_mixed_dot(int(in.a), int(in.b), int(in.c), false), dot<int>(in, 4, false))     \
    X("dot u4", amd_mixed_dot(in.a, in.b, in.c, false), dot<unsigned>(in, 4, false))               \
    X("dot f16", amd_mixed_dot(__float22half2_rn(p), __float22half2_rn(q), 0.5f, false),           \
      p.x * q.x + p.y * q.y + 0.5f)                                                                \
    X("f16 up", __float2half_ru(in.x), rounded<_Float16>(in.x, 1))                                 \
    X("f16 down", __float2half_rd(in.x), rounded<_Float16>(in.x, -1))                              \
    X("f16 towards zero", __float2half_rz(in.x), rounded<_Float16>(in.x, 0))                       \
    X("f32 up", __double2float_ru(in.y), rounded<float>(in.y, 1))                                  \
    X("f32 towards zero", __double2float_rz(in.y), rounded<float>(in.y, 0))                        \
    X("f32 of i32, down", __int2float_rd(in.a), rounded<float>(int(in.a), -1))                     \
    X("to e4m3", to_fp8(in, e4m3(is_ocp)), to_fp8(in, e4m3(is_ocp)))                               \
    X("to e5m2", to_fp8(in, e5m2(is_ocp)), to_fp8(in, e5m2(is_ocp)))                               \
    X("from e4m3", from_fp8(in, e4m3(is_ocp)), from_fp8(in, e4m3(is_ocp)))                         \
    X("from e5m2", from_fp8(in, e5m2(is_ocp)), from_fp8(in, e5m2(is_ocp)))                         \
    X("wave sum", __ockl_wfred_add_u32(in.a), fold(wave, end, &Input::a, 0u, std::plus()))         \
    X("wave maximum", __ockl_wfred_max_f32(in.x), fold(wave, end, &Input::x, -INFINITY, fmaxf))    \
    X("inclusive scan", __ockl_wfscan_add_u32(in.a, true),                                         \
      fold(wave, own + 1, &Input::a, 0u, std::plus()))                                             \
    X("exclusive scan", __ockl_wfscan_xor_u64(in.b, false),                                        \
      fold(wave, own, &Input::b, 0ul, std::bit_xor()))

#define NAME(name, device, host) name,
const std::vector<const char*> NAMES = {CASES(NAME)};

__global__ void compute(const Input* inputs, bool is_ocp, uint64_t* results) {
    const Input in = inputs[thread_index()];
    const float2 p = small_pair(in.a), q = small_pair(in.b);
    uint64_t* next = results + thread_index();
#define STORE(name, device, host) *next = bits(device), next += THREADS;
    CASES(STORE)
}

std::vector<uint64_t> on_host(const Input* wave, const Input* own, const Input* end, bool is_ocp) {
    const Input in = *own;
    const float2 p = small_pair(in.a), q = small_pair(in.b);
#define EXPECT(name, device, host) bits(host),
    return {CASES(EXPECT)};
}

int main() {
    hipDeviceProp_t gpu;
    HIP_CHECK(hipGetDeviceProperties(&gpu, 0));
    const bool is_ocp = gpu.major >= 12;
    const auto inputs = generate(THREADS, [](size_t i) {
        const auto random = [&](int n) { return scramble(8 * i + n); };
        const auto number = [&](int n) { return std::ldexp(int(random(n)), int(random(n + 1) % 46) - 58); };
        // Every other addend is near where a signed or an unsigned sum overflows.
        const unsigned c = i % 2 ? random(2) : (i % 4 ? 0x8000'0000 : 0) + int16_t(random(2));
        return Input{random(0), random(1), c, float(number(3)), number(5)};
    });

    const DeviceArray device_inputs(inputs);
    DeviceArray<uint64_t> results(NAMES.size() * THREADS);
    compute<<<THREADS / 256, 256>>>(device_inputs.data, is_ocp, results.data);
    finish_kernels();

    const auto expected = generate(THREADS, [&](size_t i) {
        const Input* wave = &inputs[i - i % gpu.warpSize];
        return on_host(wave, &inputs[i], wave + gpu.warpSize, is_ocp);
    });
    const auto found = results.download();
    Check check;
    for (size_t n = 0; n < NAMES.size(); ++n) {
        const std::vector row(found.begin() + n * THREADS, found.begin() + (n + 1) * THREADS);
        check.each(NAMES[n], row, [&](size_t i) { return expected[i][n]; });
    }
    return check.verdict();
}
