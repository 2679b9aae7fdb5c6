// A sum in three steps: shuffles within a wave, LDS within a block, atomics across the grid.
// Usage: reduction [ELEMENTS]
#include "../common/check.h"

constexpr int BLOCK = 256;

template <typename T>
__device__ T wave_sum(T value) {
    for (int distance = warpSize / 2; distance > 0; distance /= 2)
        value += __shfl_down(value, distance);
    return value;
}

template <typename T>
__global__ void reduce(unsigned n, const T* values, T* total) {
    __shared__ T wave_sums[BLOCK / 32];
    T sum = 0;
    for (unsigned i = thread_index(); i < n; i += gridDim.x * BLOCK) sum += values[i];

    sum = wave_sum(sum);
    if (threadIdx.x % warpSize == 0) wave_sums[threadIdx.x / warpSize] = sum;
    __syncthreads();

    if (threadIdx.x >= warpSize) return;
    sum = wave_sum(threadIdx.x < BLOCK / warpSize ? wave_sums[threadIdx.x] : T{});
    if (threadIdx.x == 0) atomicAdd(total, sum);
}

template <typename T>
void check_sum(Check& check, const char* name, int n) {
    Range range(name);
    // Whole numbers make the sum exact in any order.
    const auto values = generate(n, [](size_t i) { return T(scramble(i) % 1000); });
    DeviceArray input(values), total(std::vector<T>{0});
    {
        Range range("compute");
        reduce<<<32, BLOCK>>>(n, input.data, total.data);
        finish_kernels();
    }
    T expected = 0;
    for (T value : values) expected += value;
    check.each(name, total.download(), [&](size_t) { return expected; });
}

int main(int argc, char** argv) {
    const int n = argument(argc, argv, 1, 100'003);
    Check check;
    check_sum<unsigned>(check, "sum of unsigned", n);
    check_sum<double>(check, "sum of double", n);
    return check.verdict();
}
