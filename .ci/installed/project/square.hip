#include <hip/hip_runtime.h>
#include <rocprofiler-sdk-roctx/roctx.h>

#include <cstdio>

__global__ void square(int* number) { *number *= *number; }

int main() {
    int* number;
    if (hipHostMalloc(&number, sizeof *number) != hipSuccess) return 1;
    *number = 7;
    roctxRangePush("compute");
    square<<<1, 1>>>(number);
    if (hipDeviceSynchronize() != hipSuccess) return 1;
    roctxRangePop();
    std::printf("%d\n", *number);
}
