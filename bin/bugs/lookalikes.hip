// Correct kernels that resemble the planted bugs. The checking mode must report none of them.
#include "../common/check.h"

constexpr int GROUP = 256, COUNT = 300;

// In the last group, some lanes and some whole waves return before the barriers.
__global__ void early_return(int* out) {
    __shared__ int tile[GROUP];
    if (thread_index() >= COUNT) return;
    tile[threadIdx.x] = threadIdx.x;
    __syncthreads();
    int neighbour = tile[threadIdx.x ^ 1];
    __syncthreads();
    if (neighbour >= 0) out[thread_index()] = neighbour;
}

// The optimiser makes one store of the two.
__global__ void return_after_a_store(int* out, unsigned count) {
    __shared__ int tile[GROUP];
    if (threadIdx.x >= count) {
        out[threadIdx.x] = -1;
        return;
    }
    tile[threadIdx.x] = threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = tile[count - 1 - threadIdx.x];
}

__global__ void return_in_a_loop(int* out) {
    __shared__ int sums[GROUP];
    sums[threadIdx.x] = 1;
    __syncthreads();
    for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
        if (threadIdx.x >= half) return;
        sums[threadIdx.x] += sums[threadIdx.x + half];
        __syncthreads();
    }
    *out = sums[0];
}

// The last steps are within one wave, whose lanes run in lockstep.
__global__ void lockstep(int* out) {
    __shared__ volatile int sums[32];
    if (threadIdx.x >= 32) return;
    sums[threadIdx.x] = 1;
    for (unsigned half = 16; threadIdx.x < half; half /= 2) sums[threadIdx.x] += sums[threadIdx.x + half];
    if (threadIdx.x == 0) *out = sums[0];
}

// Waves write different bytes of one dword, and all write the same value to a flag.
__global__ void neighbours(int* out) {
    __shared__ unsigned char bytes[4];
    __shared__ int flag;
    if (threadIdx.x % 64 == 0) bytes[threadIdx.x / 64] = threadIdx.x / 64;
    flag = *out + 1;
    __syncthreads();
    if (threadIdx.x == 0) *out = bytes[flag] + bytes[flag + 2];
}

// A loop around a compare-and-swap, a lock, and a ticket for the last wave to arrive.
__global__ void atomics(int* out) {
    __shared__ float largest;
    __shared__ int lock, guarded, tickets, parts[4];
    if (threadIdx.x == 0) largest = lock = guarded = tickets = 0;
    __syncthreads();
    atomicMax(&largest, static_cast<float>(threadIdx.x));
    if (threadIdx.x % 64 == 0) {
        while (atomicCAS(&lock, 0, 1) != 0) {}
        __threadfence_block();
        guarded += 1;
        __atomic_store_n(&lock, 0, __ATOMIC_RELEASE);
        parts[threadIdx.x / 64] = 10;
        __threadfence_block();
        if (atomicAdd(&tickets, 1) == 3) {
            __threadfence_block();
            out[0] = parts[0] + parts[1] + parts[2] + parts[3];
        }
    }
    __syncthreads();
    if (threadIdx.x == 0) out[1] = guarded + largest;
}

// The scalar unit reads whole dwords, also of an allocation of 3 bytes.
__global__ void small_input(const char* __restrict__ in, int* __restrict__ out) {
    *out = static_cast<const char*>(__builtin_assume_aligned(in, 4))[2];
}

// The compiler loads a fourth value with these three, from beyond the allocation.
__global__ void widened(const int* __restrict__ in, int* __restrict__ out) {
    in = static_cast<const int*>(__builtin_assume_aligned(in, 16));
    *out = in[0] + in[1] + in[2];
}

// Each wave reads back a value that all of them write.
__global__ void same_value(int* out) {
    __shared__ volatile int base;
    base = blockDim.x;
    out[threadIdx.x] = base;
}

struct Padded {
    double weight;
    int index;
};

// The copy takes along four bytes of padding that nobody wrote.
__global__ void padding(Padded* out) {
    __shared__ Padded tile[GROUP];
    tile[threadIdx.x].weight = 1;
    tile[threadIdx.x].index = threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = tile[GROUP - 1 - threadIdx.x];
}

// Only the first few of the sums are written, and only those are used.
__global__ void shuffles(int* out) {
    __shared__ int sums[1024];
    auto sum_of_wave = [](int value) {
        for (int distance = warpSize / 2; distance > 0; distance /= 2) value += __shfl_down(value, distance);
        return value;
    };
    int sum = sum_of_wave(1);
    if (threadIdx.x % warpSize == 0) sums[threadIdx.x / warpSize] = sum;
    __syncthreads();
    sum = sum_of_wave(threadIdx.x < blockDim.x / warpSize ? sums[threadIdx.x] : 0);
    if (threadIdx.x == 0) *out = sum;
}

__global__ void library_calls(int* out) {
    int* own = static_cast<int*>(malloc(sizeof(int)));
    *own = 1;
    atomicAdd(out, *own);
    free(own);
    __syncthreads();
    if (threadIdx.x == 0) printf("%d allocations\n", *out);
}

template <typename Launch>
std::vector<int> result(int count, Launch launch) {
    DeviceArray<int> out(std::vector<int>(count, 0));
    launch(out.data);
    finish_kernels();
    return out.download();
}

int main() {
    Check check;
    // Without optimisation, `malloc` needs more than the default.
    HIP_CHECK(hipDeviceSetLimit(hipLimitStackSize, 8192));
    using Ints = std::vector<int>;
    check.each("early_return", result(COUNT, [](int* out) { early_return<<<2, GROUP>>>(out); }),
               [](int i) { return i % GROUP ^ 1; });
    check.each("return_after_a_store",
               result(GROUP, [](int* out) { return_after_a_store<<<1, GROUP>>>(out, 100); }),
               [](int i) { return i < 100 ? 99 - i : -1; });
    check.that("return_in_a_loop sums",
               result(1, [](int* out) { return_in_a_loop<<<1, GROUP>>>(out); }) == Ints{GROUP});
    check.that("lockstep sums", result(1, [](int* out) { lockstep<<<1, GROUP>>>(out); }) == Ints{32});
    check.that("neighbours keep their bytes",
               result(1, [](int* out) { neighbours<<<1, GROUP>>>(out); }) == Ints{4});
    check.that("atomics order the waves",
               result(2, [](int* out) { atomics<<<1, GROUP>>>(out); }) == Ints{40, 4 + GROUP - 1});
    DeviceArray<char> three(std::vector<char>{1, 2, 3});
    check.that("the last byte is read",
               result(1, [&](int* out) { small_input<<<1, 1>>>(three.data, out); }) == Ints{3});
    DeviceArray<int> triple(Ints{1, 2, 3});
    check.that("three values are summed",
               result(1, [&](int* out) { widened<<<1, 1>>>(triple.data, out); }) == Ints{6});
    check.that("each wave reads the same value",
               result(GROUP, [](int* out) { same_value<<<1, GROUP>>>(out); }) == Ints(GROUP, GROUP));
    DeviceArray<Padded> padded(GROUP);
    padding<<<1, GROUP>>>(padded.data);
    check.that("a padded structure is copied", padded.download()[0].index == GROUP - 1);
    check.that("shuffles sum", result(1, [](int* out) { shuffles<<<1, GROUP>>>(out); }) == Ints{GROUP});
    check.that("malloc serves each work-item",
               result(1, [](int* out) { library_calls<<<1, 96>>>(out); }) == Ints{96});
    return check.verdict();
}
