// Transposes a matrix through LDS twice: with square tiles, whose columns fall in one bank, and
// with rows one element longer, which spreads them.
// Usage: transpose [ROWS [COLUMNS]]
#include "../common/check.h"

constexpr int TILE = 32, ROWS_AT_ONCE = 8;

template <int PADDING>
__global__ void transpose(int rows, int columns, const int* in, int* out) {
    __shared__ int tile[TILE][TILE + PADDING];
    const int top = blockIdx.y * TILE, left = blockIdx.x * TILE, x = threadIdx.x;
    for (int y = threadIdx.y; y < TILE; y += ROWS_AT_ONCE)
        if (top + y < rows && left + x < columns) tile[y][x] = in[(top + y) * columns + left + x];
    __syncthreads();
    for (int y = threadIdx.y; y < TILE; y += ROWS_AT_ONCE)
        if (left + y < columns && top + x < rows) out[(left + y) * rows + top + x] = tile[x][y];
}

template <int PADDING>
void check_transpose(Check& check, const char* name, int rows, int columns, const int* in) {
    Range range(name);
    // Memory that was just freed may still hold the other kernel's right answer.
    DeviceArray out(std::vector<int>(rows * columns, -1));
    {
        Range range("compute");
        const dim3 grid(blocks(columns, TILE), blocks(rows, TILE));
        transpose<PADDING><<<grid, dim3(TILE, ROWS_AT_ONCE)>>>(rows, columns, in, out.data);
        finish_kernels();
    }
    check.each(name, out.download(), [&](size_t i) { return int(i % rows * columns + i / rows); });
}

int main(int argc, char** argv) {
    const int rows = argument(argc, argv, 1, 200, 16'384);
    const int columns = argument(argc, argv, 2, 136, 16'384);
    DeviceArray in(generate(rows * columns, [](size_t i) { return int(i); }));

    Check check;
    check_transpose<0>(check, "unpadded", rows, columns, in.data);
    check_transpose<1>(check, "padded", rows, columns, in.data);
    return check.verdict();
}
