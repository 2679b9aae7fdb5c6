// The product of two square matrices, through 16 x 16 tiles in LDS.
// Usage: matmul [SIZE]
#include "../common/check.h"

constexpr int TILE = 16;

__global__ void matmul(int n, const float* a, const float* b, float* c) {
    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
    const int x = threadIdx.x, y = threadIdx.y;
    const int row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        a_tile[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0;
        b_tile[y][x] = start + y < n && column < n ? b[(start + y) * n + column] : 0;
        __syncthreads();
        for (int k = 0; k < TILE; ++k) sum += a_tile[y][k] * b_tile[k][x];
        __syncthreads();
    }
    if (row < n && column < n) c[row * n + column] = sum;
}

int main(int argc, char** argv) {
    const int n = argument(argc, argv, 1, 100, 16'384);
    // Small whole numbers make each sum exact in any order.
    const auto a = generate(n * n, [](size_t i) { return float(scramble(2 * i) % 9) - 4; });
    const auto b = generate(n * n, [](size_t i) { return float(scramble(2 * i + 1) % 9) - 4; });

    DeviceArray device_a(a), device_b(b);
    DeviceArray<float> device_c(n * n);
    {
        Range range("compute");
        const dim3 grid(blocks(n, TILE), blocks(n, TILE));
        matmul<<<grid, dim3(TILE, TILE)>>>(n, device_a.data, device_b.data, device_c.data);
        finish_kernels();
    }

    std::vector<float> expected(n * n);
    for (int row = 0; row < n; ++row)
        for (int k = 0; k < n; ++k)
            for (int column = 0; column < n; ++column)
                expected[row * n + column] += a[row * n + k] * b[k * n + column];

    Check check;
    check.each("c", device_c.download(), [&](size_t i) { return expected[i]; });
    return check.verdict();
}
