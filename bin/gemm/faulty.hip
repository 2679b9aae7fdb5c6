// A plain GEMM with a choice of deliberate faults, each of which a sweep must reject.
// It takes no transposes, and its macro tile is its work-group.

enum Fault { NONE, HALF_THE_TERMS, ONE_ELEMENT, NO_OUTPUT, PAST_THE_END, INTO_INPUT, WILD_WRITE, ENDLESS };

extern "C" __global__ void gemm(ELEMENT* d, const ELEMENT* a, const ELEMENT* b, const ELEMENT* c,
                                int m, int n, int k, ELEMENT alpha, ELEMENT beta) {
  const int row = blockIdx.x * MT0 + threadIdx.x, column = blockIdx.y * MT1 + threadIdx.y;
  if (FAULT == NO_OUTPUT || row >= m || column >= n) return;
  const int product = blockIdx.z, at = (product * n + column) * m + row;
  ELEMENT sum = 0;
  for (int term = 0; term < (FAULT == HALF_THE_TERMS ? k / 2 : k); term++) {
    sum += a[(product * k + term) * m + row] * b[(product * n + column) * k + term];
  }
  if (FAULT == ONE_ELEMENT && row == m / 2 && column == n / 3) sum += 1;
  d[at] = alpha * sum + beta * c[at];

  if (at != 0) return;
  if (FAULT == PAST_THE_END) d[gridDim.z * m * n] = 0;
  if (FAULT == INTO_INPUT) const_cast<ELEMENT*>(c)[0] = 0;
  if (FAULT == WILD_WRITE) *reinterpret_cast<volatile ELEMENT*>(size_t(k) * 8) = 0;
  while (FAULT == ENDLESS && *static_cast<const volatile ELEMENT*>(a) != 0) {}
}
