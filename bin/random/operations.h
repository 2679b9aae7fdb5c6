// The operations of the random functions, each defined for all inputs and to the last bit.
#pragma once

#include <hip/hip_runtime.h>

#include <type_traits>

using u8 = unsigned char;
using i8 = signed char;
using u16 = unsigned short;
using i16 = short;
using u32 = unsigned;
using i32 = int;
using u64 = unsigned long long;
using i64 = long long;
using f16 = _Float16;
using bf16 = __bf16;
using f32 = float;
using f64 = double;
using f16x2 = f16 __attribute__((ext_vector_type(2)));
using f32x2 = f32 __attribute__((ext_vector_type(2)));
using u16x2 = u16 __attribute__((ext_vector_type(2)));
using i16x2 = i16 __attribute__((ext_vector_type(2)));

#define BOTH __host__ __device__ inline
#define OPERATION template <typename T> BOTH T

template <typename T> constexpr bool is_integer = std::is_integral_v<T>;
template <typename T> constexpr int width = 8 * sizeof(T);
template <typename T>
using Bits = std::conditional_t<sizeof(T) == 1, u8,
             std::conditional_t<sizeof(T) == 2, u16, std::conditional_t<sizeof(T) == 4, u32, u64>>>;
// Wide enough not to be promoted to a signed type, whose overflow is undefined.
template <typename T> using Wide = std::conditional_t<sizeof(T) == 8, u64, u32>;

// Keeps the compiler from merging the operations on either side.
OPERATION opaque(T value) {
#ifdef __HIP_DEVICE_COMPILE__
    asm("" : "+v"(value));
#endif
    return value;
}

// clang 19 narrows an unsigned division whose dividend has many sign bits, though they may be ones.
OPERATION dividend(T a) {
    if constexpr (std::is_unsigned_v<T> && sizeof(T) >= 4) return opaque(a);
    return a;
}

OPERATION add(T a, T b) { return Wide<T>(a) + Wide<T>(b); }
OPERATION sub(T a, T b) { return Wide<T>(a) - Wide<T>(b); }
OPERATION mul(T a, T b) { return Wide<T>(a) * Wide<T>(b); }
OPERATION divisor(T b) { return b == 0 || b == T(-1) ? T(3) : b; }
OPERATION quotient(T a, T b) { return dividend(a) / divisor(b); }
OPERATION rest(T a, T b) { return dividend(a) % divisor(b); }
OPERATION left(T a, T b) { return Wide<T>(a) << (b & (width<T> - 1)); }
OPERATION right(T a, T b) { return a >> (b & (width<T> - 1)); }
OPERATION rotated(T a, T b) { return left<Bits<T>>(a, b) | right<Bits<T>>(a, sub(T(0), b)); }
OPERATION smaller(T a, T b) { return a < b ? a : b; }
OPERATION larger(T a, T b) { return a < b ? b : a; }
OPERATION distance(T a, T b) { return sub(larger(a, b), smaller(a, b)); }
OPERATION ones(T a) { return __builtin_popcountg(Bits<T>(a)); }
OPERATION leading_zeros(T a) { return __builtin_clzg(Bits<T>(a), width<T>); }
OPERATION trailing_zeros(T a) { return __builtin_ctzg(Bits<T>(a), width<T>); }
OPERATION reversed(T a) { return __builtin_bitreverse64(Bits<T>(a)) >> (64 - width<T>); }
OPERATION swapped(T a) { return __builtin_bswap64(Bits<T>(a)) >> (64 - width<T>); }
OPERATION saturated_sum(T a, T b) { return __builtin_elementwise_add_sat(a, b); }
OPERATION saturated_difference(T a, T b) { return __builtin_elementwise_sub_sat(a, b); }
OPERATION high_product(T a, T b) {
    using Double = std::conditional_t<sizeof(T) == 8, unsigned __int128, u64>;
    return Double(a) * Double(b) >> width<T>;
}
OPERATION pair_sum(T a, T b) { return T(u16x2(a) + u16x2(b)); }
OPERATION pair_product(T a, T b) { return T(u16x2(a) * u16x2(b)); }

OPERATION magnitude(T a) { return __builtin_elementwise_abs(a); }
OPERATION down(T a) { return __builtin_elementwise_floor(a); }
OPERATION up(T a) { return __builtin_elementwise_ceil(a); }
OPERATION cut(T a) { return __builtin_elementwise_trunc(a); }
OPERATION nearest(T a) { return __builtin_elementwise_rint(a); }
OPERATION rounded(T a) { return __builtin_elementwise_round(a); }
OPERATION root(T a) { return __builtin_elementwise_sqrt(a); }
// Either zero may be the lesser, and adding +0 makes both the same.
OPERATION least(T a, T b) { return T(__builtin_elementwise_min(a, b)) + T(0); }
OPERATION most(T a, T b) { return T(__builtin_elementwise_max(a, b)) + T(0); }
// A NaN that an operation makes may have either sign.
OPERATION with_sign(T a, T b) { return __builtin_elementwise_copysign(a, b != b ? T(1) : b); }

OPERATION fused(T a, T b, T c) {
#ifndef __HIP_DEVICE_COMPILE__
    // The host would go through an f32, and round twice.
    if constexpr (sizeof(T) == 2) return T(f64(a) * f64(b) + f64(c));
#endif
    return __builtin_elementwise_fma(a, b, c);
}

OPERATION scaled(T a, int exponent) {
    if constexpr (sizeof(T) == 8) return __builtin_ldexp(a, 7 * exponent);
    else return T(__builtin_ldexpf(a, exponent));
}

OPERATION fraction(T a) {
    int exponent;
    if constexpr (sizeof(T) == 8) return __builtin_frexp(a, &exponent);
    else return __builtin_frexpf(a, &exponent);
}

template <typename To, typename From>
BOTH To convert(From value) {
    if constexpr (is_integer<To> && !is_integer<From>) {
        using Exact = std::conditional_t<sizeof(From) == 8, f64, f32>;
        constexpr Exact end = Exact(1ull << (width<To> - 1)) * (std::is_signed_v<To> ? 1 : 2);
        return Exact(value) > (std::is_signed_v<To> ? -end : -1) && Exact(value) < end ? To(value) : To(1);
    } else if constexpr (!is_integer<To> && sizeof(To) == 2) {
        // clang 19 merges an f32 product and its narrowing into a sum with +0, which loses a -0.
        return To(opaque(f32(value)));
    } else {
        return To(value);
    }
}

// A real call, which recurses.
template <typename T>
__host__ __device__ __attribute__((noinline)) T either(T a, T b, u32 swaps) {
    if (swaps == 0) return a;
    volatile u32 kept_in_the_frame = swaps;
    T result = either(b, a, swaps - 1);
    return kept_in_the_frame == swaps ? result : T{};
}

// All NaNs count as one, since their sign and payload are left open.
template <typename T>
BOTH u64 bits(T value) {
    return value != value ? ~0ull : __builtin_bit_cast(Bits<T>, value);
}
BOTH u64 bits(f16x2 pair) { return bits<f16>(pair.x) << 32 | u32(bits<f16>(pair.y)); }
BOTH u64 bits(f32x2 pair) { return bits<f32>(pair.x) << 32 | u32(bits<f32>(pair.y)); }
BOTH u64 bits(u16x2 pair) { return __builtin_bit_cast(u32, pair); }
BOTH u64 bits(i16x2 pair) { return __builtin_bit_cast(u32, pair); }
