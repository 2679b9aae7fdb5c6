// Arithmetic that takes a GPU many instructions: division, roots, transcendentals and f16.
// What IEEE 754 defines must match the host exactly, and the rest within a few ulps.
#include "../common/check.h"

#include <cmath>
#include <limits>
#include <string>

constexpr unsigned COUNT = 2048;

// Each operation runs on the device, and again on the host as the reference.
#define OPERATION(Name, expression)                                          \
    struct Name {                                                            \
        template <typename T>                                                \
        __host__ __device__ T operator()(T a, [[maybe_unused]] T b) const {  \
            return expression;                                               \
        }                                                                    \
    }

OPERATION(Divide, a / b);
OPERATION(Remainder, a % b);
OPERATION(Root, std::sqrt(a));
OPERATION(Sine, std::sin(a));
OPERATION(Exponential, std::exp(a));
OPERATION(Logarithm, std::log(a));
OPERATION(Power, std::pow(a, b));
OPERATION(HalfSum, T(_Float16(_Float16(a) + _Float16(b))));
OPERATION(HalfProduct, T(_Float16(_Float16(a) * _Float16(b))));

template <typename Operation, typename T>
__global__ void apply(const T* a, const T* b, T* out) {
    out[thread_index()] = Operation{}(a[thread_index()], b[thread_index()]);
}

template <typename Operation, typename T>
std::vector<T> on_device(const std::vector<T>& a, const std::vector<T>& b) {
    DeviceArray device_a(a), device_b(b);
    DeviceArray<T> out(COUNT);
    apply<Operation><<<blocks(COUNT, 256), 256>>>(device_a.data, device_b.data, out.data);
    finish_kernels();
    return out.download();
}

template <typename Operation, typename T>
void exact(Check& check, std::string name, const std::vector<T>& a, const std::vector<T>& b) {
    Range range(name.c_str());
    auto on_host = [&](size_t i) { return Operation{}(a[i], b[i]); };
    check.each(name.c_str(), on_device<Operation>(a, b), on_host);
}

template <typename Operation, typename T>
void within_ulps(Check& check, std::string name, const std::vector<T>& a, const std::vector<T>& b) {
    constexpr int ULPS = 4;
    Range range(name.c_str());
    auto on_host = [&](size_t i) { return Operation{}(a[i], b[i]); };
    check.each(name.c_str(), on_device<Operation>(a, b), on_host, [](T found, T expected) {
        const T ulp = std::ldexp(std::numeric_limits<T>::epsilon(), std::ilogb(expected));
        return std::abs(found - expected) <= ULPS * ulp;
    });
}

unsigned long long bits_at(size_t i, size_t series) {
    const size_t at = 2 * (series * COUNT + i);
    return static_cast<unsigned long long>(scramble(at)) << 32 | scramble(at + 1);
}

// Numbers of every size and sign. None is 0 or -1, so each can divide.
template <typename T>
std::vector<T> integers(size_t series) {
    return generate(COUNT, [=](size_t i) {
        const T value = T(bits_at(i, series)) >> scramble(i + series) % (8 * sizeof(T));
        return value == 0 || value == T(-1) ? T(7) : value;
    });
}

// Positive numbers from 2^low up to 2^high, with all of their digits in use.
template <typename T>
std::vector<T> reals(size_t series, int low, int high) {
    return generate(COUNT, [=](size_t i) {
        const T mantissa = 1 + T(bits_at(i, series) >> 11) / T(1ull << 53);
        return std::ldexp(mantissa, low + int(scramble(i + series) % (high - low)));
    });
}

template <typename T>
void check_integers(Check& check, const std::string& type) {
    const auto a = integers<T>(0), b = integers<T>(1);
    exact<Divide>(check, type + " divide", a, b);
    exact<Remainder>(check, type + " remainder", a, b);
}

template <typename T>
void check_reals(Check& check, const std::string& type) {
    // From denormals to near the top, so that quotients overflow and underflow too.
    const int top = std::numeric_limits<T>::max_exponent - 2;
    const auto wide = reals<T>(0, -top - 10, top), other_wide = reals<T>(1, -top - 10, top);
    const auto small = reals<T>(2, -6, 6), exponents = reals<T>(3, -4, 3);
    exact<Divide>(check, type + " divide", wide, other_wide);
    exact<Root>(check, type + " sqrt", wide, wide);
    within_ulps<Sine>(check, type + " sin", reals<T>(4, -10, 40), small);
    within_ulps<Exponential>(check, type + " exp", small, small);
    within_ulps<Logarithm>(check, type + " log", wide, wide);
    within_ulps<Power>(check, type + " pow", small, exponents);
}

void check_halves(Check& check) {
    const auto a = reals<float>(0, -16, 7), b = reals<float>(1, -16, 7);
    exact<HalfSum>(check, "f16 add", a, b);
    exact<HalfProduct>(check, "f16 multiply", a, b);
}

int main() {
    Check check;
    check_integers<int>(check, "i32");
    check_integers<unsigned>(check, "u32");
    check_integers<long long>(check, "i64");
    check_reals<float>(check, "f32");
    check_reals<double>(check, "f64");
    check_halves(check);
    return check.verdict();
}
