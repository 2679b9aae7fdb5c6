// Copies every STRIDE-th element of an array. With a stride of 1, a wave's reads are coalesced.
// Usage: gather [STRIDE [COUNT]]
#include "../common/check.h"

constexpr int THREADS = 256;

__global__ void gather(int count, int stride, const int* in, int* out) {
    const int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < count) out[i] = in[i * stride];
}

int main(int argc, char** argv) {
    const int stride = argument(argc, argv, 1, 1, 1024);
    const int count = argument(argc, argv, 2, 4096, 1 << 20);
    DeviceArray in(generate(count * stride, [](size_t i) { return int(i); }));
    DeviceArray out(std::vector<int>(count, -1));
    {
        Range range("compute");
        gather<<<blocks(count, THREADS), THREADS>>>(count, stride, in.data, out.data);
        finish_kernels();
    }
    Check check;
    check.each("gathered", out.download(), [&](size_t i) { return int(i) * stride; });
    return check.verdict();
}
