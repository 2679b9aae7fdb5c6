// Counts bytes: each block into its own bins in LDS, and then into the shared ones.
// Usage: histogram [BYTES]
#include "../common/check.h"

constexpr int BINS = 256;

__global__ void histogram(unsigned n, const unsigned char* bytes, unsigned* bins) {
    __shared__ unsigned own_bins[BINS];
    own_bins[threadIdx.x] = 0;
    __syncthreads();
    for (unsigned i = thread_index(); i < n; i += gridDim.x * BINS)
        atomicAdd(&own_bins[bytes[i]], 1);
    __syncthreads();
    atomicAdd(&bins[threadIdx.x], own_bins[threadIdx.x]);
}

int main(int argc, char** argv) {
    const int n = argument(argc, argv, 1, 200'000);
    // The AND favours low values, so that many lanes of a wave meet in one bin.
    const auto bytes =
        generate(n, [](size_t i) -> unsigned char { return scramble(i) & scramble(i) >> 8; });

    DeviceArray input(bytes);
    DeviceArray bins(std::vector<unsigned>(BINS, 0));
    {
        Range range("compute");
        histogram<<<16, BINS>>>(n, input.data, bins.data);
        finish_kernels();
    }

    std::vector<unsigned> expected(BINS);
    for (unsigned char byte : bytes) ++expected[byte];

    Check check;
    check.each("bins", bins.download(), [&](size_t bin) { return expected[bin]; });
    return check.verdict();
}
