// Blurs one bright pixel in a ring of dark ones, with OpenMP offload. The ring stays on the GPU between passes.
#include <rocprofiler-sdk-roctx/roctx.h>
#include <stdio.h>

constexpr int SIZE = 4096;

static void blur(const float* from, float* to) {
#pragma omp target teams distribute parallel for map(to : from[ : SIZE]) map(from : to[ : SIZE])
  for (int i = 0; i < SIZE; i++) to[i] = (from[(i + SIZE - 1) % SIZE] + from[(i + 1) % SIZE]) / 2;
}

int main() {
  static float ring[SIZE] = {16}, spare[SIZE];
#pragma omp target data map(tofrom : ring) map(alloc : spare)
  for (int round = 0; round < 2; round++) {
    roctxRangePush("round");
    blur(ring, spare);
    blur(spare, ring);
    roctxRangePop();
  }
  // Four passes give the binomial coefficients 1 4 6 4 1, two pixels apart.
  bool right = ring[0] == 6 && ring[2] == 4 && ring[4] == 1 && ring[SIZE - 2] == 4;
  puts(right ? "PASS" : "FAIL");
  return !right;
}
