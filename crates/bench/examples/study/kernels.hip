// The kernels of the studies. Each takes blocks of 256 threads, one buffer and an amount of work.

extern "C" __global__ void fill(float* data, long long count) {
  long long i = blockIdx.x * 256ll + threadIdx.x;
  if (i < count) data[i] = (((unsigned)i * 2654435761u) >> 8) / 16777216.0f - 0.5f;
}

extern "C" __global__ void spin(float*, long long cycles) {
  long long start = clock64();
  while (clock64() - start < cycles) {}
}

// Bound by memory: three arrays of `count` vectors, two read and one written.
extern "C" __global__ void triad(float4* data, long long count) {
  long long i = blockIdx.x * 256ll + threadIdx.x;
  if (i >= count) return;
  float4 b = data[count + i], c = data[2 * count + i];
  data[i] = make_float4(b.x + 3 * c.x, b.y + 3 * c.y, b.z + 3 * c.z, b.w + 3 * c.w);
}

// C (1024 x 1024) = A (1024 x depth) B (depth x 1024), in tiles of 16 x 16.
extern "C" __global__ void gemm(float* data, long long depth) {
  const int side = 1024, k = depth;
  const float *a = data + side * side, *b = a + side * k;
  __shared__ float a_tile[16][16], b_tile[16][16];
  int x = threadIdx.x % 16, y = threadIdx.x / 16;
  int column = blockIdx.x % 64 * 16 + x, row = blockIdx.x / 64 * 16 + y;
  float sum = 0;
  for (int at = 0; at < k; at += 16) {
    a_tile[y][x] = a[row * k + at + x];
    b_tile[y][x] = b[(at + y) * side + column];
    __syncthreads();
    for (int i = 0; i < 16; i++) sum += a_tile[y][i] * b_tile[i][x];
    __syncthreads();
  }
  data[row * side + column] = sum;
}
