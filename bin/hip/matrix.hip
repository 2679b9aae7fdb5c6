// One product of matrices through each common MFMA or WMMA instruction that the GPU has.
#include <type_traits>

#include "../common/check.h"

enum Family { GFX90A = 1, GFX942 = 2, GFX11 = 4, GFX12 = 8 };
constexpr int CDNA = GFX90A | GFX942;

#if defined(__gfx90a__)
constexpr int TARGET = GFX90A;
#elif defined(__gfx942__)
constexpr int TARGET = GFX942;
#elif defined(__GFX11__)
constexpr int TARGET = GFX11;
#elif defined(__GFX12__)
constexpr int TARGET = GFX12;
#else
constexpr int TARGET = 0;
#endif

// D = A * B + C, where A is ROWS x DEPTH and B is DEPTH x COLUMNS.
constexpr int ROWS = 64, COLUMNS = 96, DEPTH = 64;

// An 8-bit float, made from a whole number between -2 and 2. gfx942's bias is one more than gfx12's.
template <int FRACTION_BITS>
struct Float8 {
    unsigned char bits;

    Float8() = default;
    __device__ explicit Float8(int value) {
        const int bias = (1 << (6 - FRACTION_BITS)) - (TARGET == GFX942 ? 0 : 1);
        bits = value == 0 ? 0 : (value < 0) << 7 | (bias + abs(value) - 1) << FRACTION_BITS;
    }
};

// A lane's share of a tile. It turns into whichever type of that size a builtin asks for.
template <typename T, int COUNT>
struct Items {
    T at[COUNT];

    template <typename To, typename = std::enable_if_t<sizeof(To) == sizeof(at)>>
    __device__ operator To() const { return __builtin_bit_cast(To, at); }
};

// What one instruction multiplies, SIZE x K by K x SIZE, and where the lanes hold the elements.
// A lane has one row of A, and one column of the others. `group` is its number divided by SIZE.
template <int FAMILIES_, int SIZE_, int K_, typename In_, typename Out_>
struct Tile {
    using In = In_;
    using Out = Out_;
    static constexpr int FAMILIES = FAMILIES_, SIZE = SIZE_, K = K_;
    static constexpr int GROUPS = (FAMILIES & CDNA ? 64 : 32) / SIZE;
    // On gfx11 each group holds all of A and B, and a 16-bit result takes a whole register.
    static constexpr int INPUTS = FAMILIES == GFX11 ? K : K / GROUPS;
    static constexpr int OUTPUTS = SIZE / GROUPS;
    static constexpr int STRIDE = FAMILIES == GFX11 && sizeof(Out) == 2 ? 2 : 1;

    __device__ static int k_of(int group, int item) {
        if (FAMILIES == GFX12 && sizeof(In) == 2) return item / 4 * 8 + group * 4 + item % 4;
        return FAMILIES == GFX11 ? item : group * INPUTS + item;
    }

    __device__ static int row_of(int group, int item) {
        const int run = FAMILIES == GFX12 ? 8 : FAMILIES == GFX11 || sizeof(Out) == 8 ? 1 : 4;
        return (item / run * GROUPS + group) * run + item % run;
    }
};

using F16 = _Float16;
using Bf16 = __bf16;
using Fp8 = Float8<3>;
using Bf8 = Float8<2>;

// Families, size, K, input, output, builtin, and its arguments.
#define INSTRUCTIONS(X)                                                                        \
    X(CDNA, 16, 4, float, float, mfma_f32_16x16x4f32, a, b, c, 0, 0, 0)                        \
    X(CDNA, 32, 2, float, float, mfma_f32_32x32x2f32, a, b, c, 0, 0, 0)                        \
    X(CDNA, 16, 4, double, double, mfma_f64_16x16x4f64, a, b, c, 0, 0, 0)                      \
    X(CDNA, 16, 16, F16, float, mfma_f32_16x16x16f16, a, b, c, 0, 0, 0)                        \
    X(CDNA, 32, 8, F16, float, mfma_f32_32x32x8f16, a, b, c, 0, 0, 0)                          \
    X(CDNA, 16, 16, Bf16, float, mfma_f32_16x16x16bf16_1k, a, b, c, 0, 0, 0)                   \
    X(CDNA, 32, 8, Bf16, float, mfma_f32_32x32x8bf16_1k, a, b, c, 0, 0, 0)                     \
    X(GFX90A, 16, 8, Bf16, float, mfma_f32_16x16x8bf16, a, b, c, 0, 0, 0)                      \
    X(GFX90A, 16, 16, int8_t, int, mfma_i32_16x16x16i8, a, b, c, 0, 0, 0)                      \
    X(GFX90A, 32, 8, int8_t, int, mfma_i32_32x32x8i8, a, b, c, 0, 0, 0)                        \
    X(GFX942, 16, 32, int8_t, int, mfma_i32_16x16x32_i8, a, b, c, 0, 0, 0)                     \
    X(GFX942, 32, 16, int8_t, int, mfma_i32_32x32x16_i8, a, b, c, 0, 0, 0)                     \
    X(GFX942, 16, 8, float, float, mfma_f32_16x16x8_xf32, a, b, c, 0, 0, 0)                    \
    X(GFX942, 16, 32, Fp8, float, mfma_f32_16x16x32_fp8_fp8, a, b, c, 0, 0, 0)                 \
    X(GFX942, 32, 16, Bf8, float, mfma_f32_32x32x16_bf8_bf8, a, b, c, 0, 0, 0)                 \
    X(GFX11, 16, 16, F16, float, wmma_f32_16x16x16_f16_w32, a, b, c)                           \
    X(GFX11, 16, 16, Bf16, float, wmma_f32_16x16x16_bf16_w32, a, b, c)                         \
    X(GFX11, 16, 16, F16, F16, wmma_f16_16x16x16_f16_w32, a, b, c, false)                      \
    X(GFX11, 16, 16, Bf16, Bf16, wmma_bf16_16x16x16_bf16_w32, a, b, c, false)                  \
    X(GFX11, 16, 16, int8_t, int, wmma_i32_16x16x16_iu8_w32, true, a, true, b, c, false)       \
    X(GFX12, 16, 16, F16, float, wmma_f32_16x16x16_f16_w32_gfx12, a, b, c)                     \
    X(GFX12, 16, 16, Bf16, float, wmma_f32_16x16x16_bf16_w32_gfx12, a, b, c)                   \
    X(GFX12, 16, 16, F16, F16, wmma_f16_16x16x16_f16_w32_gfx12, a, b, c)                       \
    X(GFX12, 16, 16, Bf16, Bf16, wmma_bf16_16x16x16_bf16_w32_gfx12, a, b, c)                   \
    X(GFX12, 16, 16, int8_t, int, wmma_i32_16x16x16_iu8_w32_gfx12, true, a, true, b, c, false) \
    X(GFX12, 16, 16, Fp8, float, wmma_f32_16x16x16_fp8_fp8_w32_gfx12, a, b, c)                 \
    X(GFX12, 16, 16, Bf8, float, wmma_f32_16x16x16_bf8_bf8_w32_gfx12, a, b, c)

#define DEFINE(FAMILIES, SIZE, K, In, Out, name, ...)                             \
    struct name : Tile<FAMILIES, SIZE, K, In, Out> {                              \
        template <typename Input, typename Sum>                                   \
        __device__ static Sum multiply(Input a, Input b, Sum c) {                 \
            return __builtin_bit_cast(Sum, __builtin_amdgcn_##name(__VA_ARGS__)); \
        }                                                                         \
    };
INSTRUCTIONS(DEFINE)

// A work-group is one wave, and makes one tile of the result.
template <typename T>
__global__ void product(const int* a, const int* b, const int* c, float* d) {
    if constexpr (T::FAMILIES & TARGET) {
        const int line = threadIdx.x % T::SIZE, group = threadIdx.x / T::SIZE;
        const int top = blockIdx.y * T::SIZE, column = blockIdx.x * T::SIZE + line;
        const auto place = [&](int item) { return (top + T::row_of(group, item)) * COLUMNS + column; };

        Items<typename T::Out, T::OUTPUTS * T::STRIDE> sums{};
        for (int i = 0; i < T::OUTPUTS; ++i) sums.at[i * T::STRIDE] = c[place(i)];
        for (int start = 0; start < DEPTH; start += T::K) {
            Items<typename T::In, T::INPUTS> of_a, of_b;
            for (int i = 0; i < T::INPUTS; ++i) {
                const int k = start + T::k_of(group, i);
                of_a.at[i] = typename T::In(a[(top + line) * DEPTH + k]);
                of_b.at[i] = typename T::In(b[k * COLUMNS + column]);
            }
            sums = T::multiply(of_a, of_b, sums);
        }
        for (int i = 0; i < T::OUTPUTS; ++i) d[place(i)] = sums.at[i * T::STRIDE];
    }
}

__global__ void name_target(int* family) { *family = TARGET; }

int family_of_device() {
    DeviceArray<int> family(1);
    name_target<<<1, 1>>>(family.data);
    finish_kernels();
    return family.download()[0];
}

// So small that every sum is exact, even as a bf16.
std::vector<int> small_numbers(size_t count, int seed) {
    return generate(count, [=](size_t i) { return int(scramble(3 * i + seed) % 5) - 2; });
}

int main() {
    const auto a = small_numbers(ROWS * DEPTH, 0), b = small_numbers(DEPTH * COLUMNS, 1);
    const auto c = small_numbers(ROWS * COLUMNS, 2);
    const auto expected = generate(c.size(), [&](size_t i) {
        int sum = c[i];
        for (int k = 0; k < DEPTH; ++k) sum += a[i / COLUMNS * DEPTH + k] * b[k * COLUMNS + i % COLUMNS];
        return float(sum);
    });

    const DeviceArray device_a(a), device_b(b), device_c(c);
    const int family = family_of_device();
    Check check;
    check.that("the GPU has matrix instructions that this program knows", family != 0);
    const auto run = [&](auto instruction, const char* name) {
        using T = decltype(instruction);
        if (!(T::FAMILIES & family)) return;
        const DeviceArray d(std::vector<float>(c.size()));
        product<T><<<dim3(COLUMNS / T::SIZE, ROWS / T::SIZE), T::GROUPS * T::SIZE>>>(
            device_a.data, device_b.data, device_c.data, d.data);
        finish_kernels();
        check.each(name, d.download(), [&](size_t i) { return expected[i]; });
    };
#define RUN(FAMILIES, SIZE, K, In, Out, name, ...) run(name{}, #name);
    INSTRUCTIONS(RUN)
    return check.verdict();
}
