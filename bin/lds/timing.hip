// LDS accesses in a fixed order, for the latency checker.
//
//   timing PATTERN [STRIDE] [THREADS]
//
// launches six kernels, from PATTERN_read_b32 to PATTERN_write_b128, in which neighbouring lanes are
// STRIDE accesses apart. Each pattern is one piece of assembly, so the compiler adds nothing to it.
#include <hip/hip_runtime.h>

#include <cstring>

#include "../common/check.h"

#if defined(__GFX11__) || defined(__GFX12__)
#define READ(width) "ds_load_" #width " %[data], %[address]\n"
#define WRITE(width) "ds_store_" #width " %[address], %[data]\n"
#else
#define READ(width) "ds_read_" #width " %[data], %[address]\n"
#define WRITE(width) "ds_write_" #width " %[address], %[data]\n"
#endif

// A wait also names a counter that is 0 here, so a selector can tell it from the compiler's own.
#if defined(__GFX12__)
#define WAIT(left) "s_wait_storecnt_dscnt " #left "\n"
#define ADD "s_add_co_u32 %[adds], %[adds], 1\n"
#else
#define WAIT(left) "s_waitcnt expcnt(0) lgkmcnt(" #left ")\n"
#define ADD "s_add_u32 %[adds], %[adds], 1\n"
#endif

#define REPEAT(times, body) ".rept " #times "\n" body ".endr\n"

#define BANKS(access) REPEAT(4, access) WAIT(0)
#define ADDS(access) REPEAT(8, access ADD ADD ADD ADD) WAIT(0)
#define STEADY(access) REPEAT(32, access) WAIT(0)
#define WAIT_ALL(access) REPEAT(8, access WAIT(0))
#define WAIT_SOME(access) REPEAT(16, access WAIT(4)) WAIT(0)
#define WAIT_FEWER(access) \
    REPEAT(8, access) WAIT(7) WAIT(6) WAIT(5) WAIT(4) WAIT(3) WAIT(2) WAIT(1) WAIT(0)

using b32 = unsigned;
using b64 = unsigned __attribute__((ext_vector_type(2)));
using b128 = unsigned __attribute__((ext_vector_type(4)));

constexpr int MOST_THREADS = 256;
constexpr size_t LDS_BYTES = 64 << 10;

// Moves each thread's item through the LDS. The pattern does one half of that, and the compiler's
// code the other.
template <bool reads, typename Item, typename Pattern>
__device__ void pass_through(const unsigned* in, unsigned* out, unsigned* adds, int stride,
                             Pattern pattern) {
    extern __shared__ b128 lds[];
    Item* slot = reinterpret_cast<Item*>(lds) + threadIdx.x * stride;
    unsigned thread = blockIdx.x * blockDim.x + threadIdx.x, added = 0;
    Item data = reinterpret_cast<const Item*>(in)[thread];
    if (reads) {
        *slot = data;
        data = Item{};
    }
    __syncthreads();
    pattern(data, static_cast<unsigned>(reinterpret_cast<uintptr_t>(slot)), added);
    reinterpret_cast<Item*>(out)[thread] = reads ? data : *slot;
    adds[thread] = added;
}

#define KERNEL(name, reads, Item, text)                                                          \
    extern "C" __global__ __launch_bounds__(MOST_THREADS) void name(                             \
        const unsigned* in, unsigned* out, unsigned* adds, int stride) {                         \
        pass_through<reads, Item>(in, out, adds, stride, [](Item& data, b32 address, b32& sum) { \
            asm volatile(text : [data] "+&v"(data), [adds] "+&s"(sum) : [address] "v"(address)   \
                         : "memory", "scc");                                                     \
        });                                                                                      \
    }

#define EACH_PATTERN(X, width)        \
    X(banks, BANKS, 0, width)         \
    X(adds, ADDS, 32, width)          \
    X(steady, STEADY, 0, width)       \
    X(wait_all, WAIT_ALL, 0, width)   \
    X(wait_some, WAIT_SOME, 0, width) \
    X(wait_fewer, WAIT_FEWER, 0, width)
#define EACH_PAIR(X) EACH_PATTERN(X, b32) EACH_PATTERN(X, b64) EACH_PATTERN(X, b128)

#define DEFINE(name, PATTERN, adds, width)                        \
    KERNEL(name##_read_##width, true, width, PATTERN(READ(width))) \
    KERNEL(name##_write_##width, false, width, PATTERN(WRITE(width)))
EACH_PAIR(DEFINE)

struct Kernel {
    const char *pattern, *name;
    void (*function)(const unsigned*, unsigned*, unsigned*, int);
    size_t bytes;
    unsigned adds;
};

#define DESCRIBE(name, PATTERN, adds, width)                                  \
    {#name, #name "_read_" #width, name##_read_##width, sizeof(width), adds}, \
        {#name, #name "_write_" #width, name##_write_##width, sizeof(width), adds},
const Kernel KERNELS[] = {EACH_PAIR(DESCRIBE)};

int main(int argc, char** argv) {
    int threads = argument(argc, argv, 3, 64, MOST_THREADS);
    int stride = argument(argc, argv, 2, 1, LDS_BYTES / sizeof(b128) / threads);
    // A thread trace sees one compute unit, so each gets a work-group.
    int groups = 0;
    HIP_CHECK(hipDeviceGetAttribute(&groups, hipDeviceAttributeMultiprocessorCount, 0));
    size_t total = size_t(groups) * threads;

    Check check;
    int launched = 0;
    for (const Kernel& kernel : KERNELS) {
        if (argc < 2 || std::strcmp(argv[1], kernel.pattern) != 0) continue;
        // Other values for each kernel, since the LDS keeps what the last one left.
        auto value = [&](size_t i) { return scramble(i * 8 + launched); };
        size_t words = total * kernel.bytes / sizeof(unsigned);
        DeviceArray<unsigned> in(generate(words, value)), out(words), adds(total);
        size_t lds = threads * stride * kernel.bytes;
        kernel.function<<<groups, threads, lds>>>(in.data, out.data, adds.data, stride);
        HIP_CHECK(hipGetLastError());
        check.each(kernel.name, out.download(), value);
        check.each("additions", adds.download(), [&](size_t) { return kernel.adds; });
        ++launched;
    }
    if (launched > 0) return check.verdict();
    std::fputs("name a pattern: banks, adds, steady, wait_all, wait_some or wait_fewer\n", stderr);
    return 2;
}
