// A tiled GEMM for `rocspec perf`, on HIP and on CUDA. See docs/perf-sweeps.md for its parameters.
//
// A work-group computes MT0 x MT1 elements of D, and takes DEPTH terms at a time through shared
// memory. Each thread keeps ROWS x COLUMNS sums in registers.

static_assert(MT0 % WG0 == 0 && MT1 % WG1 == 0, "the work-group must divide the macro tile");
constexpr int ROWS = MT0 / WG0, COLUMNS = MT1 / WG1, THREADS = WG0 * WG1;

// Fills tile[term][line] from a matrix of `lines` x `terms`, with zeros beyond its edges.
// Neighbouring threads read neighbouring addresses.
template <int LINES, bool TERMS_ADJOIN>
__device__ void load(ELEMENT (*tile)[LINES + 1], const ELEMENT* from, int first_line, int lines,
                     int first_term, int terms) {
  const int thread = threadIdx.y * WG0 + threadIdx.x;
#pragma unroll
  for (int step = 0; step < LINES * DEPTH; step += THREADS) {
    const int at = step + thread;
    if (at >= LINES * DEPTH) break;
    const int i = TERMS_ADJOIN ? at / DEPTH : at % LINES;
    const int t = TERMS_ADJOIN ? at % DEPTH : at / LINES;
    const int line = first_line + i, term = first_term + t;
    const bool is_inside = line < lines && term < terms;
    tile[t][i] = is_inside ? from[TERMS_ADJOIN ? line * terms + term : term * lines + line] : 0;
  }
}

extern "C" __global__ void __launch_bounds__(THREADS)
    gemm(ELEMENT* d, const ELEMENT* a, const ELEMENT* b, const ELEMENT* c, int m, int n, int k,
         ELEMENT alpha, ELEMENT beta) {
  // The spare column spreads a line's terms over the banks.
  __shared__ ELEMENT left[DEPTH][MT0 + 1], right[DEPTH][MT1 + 1];
  const int x = threadIdx.x, y = threadIdx.y, product = blockIdx.z;
  const int first_row = blockIdx.x * MT0, first_column = blockIdx.y * MT1;
  ELEMENT sums[COLUMNS][ROWS] = {};

  for (int first_term = 0; first_term < k; first_term += DEPTH) {
    load<MT0, TRANS_A>(left, a + product * m * k, first_row, m, first_term, k);
    load<MT1, !TRANS_B>(right, b + product * n * k, first_column, n, first_term, k);
    __syncthreads();
#pragma unroll 4
    for (int t = 0; t < DEPTH; t++) {
#pragma unroll
      for (int j = 0; j < COLUMNS; j++) {
#pragma unroll
        for (int i = 0; i < ROWS; i++) sums[j][i] += left[t][i * WG0 + x] * right[t][j * WG1 + y];
      }
    }
    __syncthreads();
  }

#pragma unroll
  for (int j = 0; j < COLUMNS; j++) {
#pragma unroll
    for (int i = 0; i < ROWS; i++) {
      const int row = first_row + i * WG0 + x, column = first_column + j * WG1 + y;
      if (row >= m || column >= n) continue;
      const int at = (product * n + column) * m + row;
      d[at] = alpha * sums[j][i] + (beta == 0 ? 0 : beta * c[at]);
    }
  }
}
