// The HIP part of mixed.py, built as a shared library. Each function returns a hipError_t.

#include <hip/hip_runtime.h>
#include <rocprofiler-sdk-roctx/roctx.h>

__global__ void double_values(int* values, int count) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < count) values[index] *= 2;
}

__global__ void increment_values(int* values, int count) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < count) values[index] += 1;
}

namespace {

constexpr int WORKGROUP = 64;

int* device_values;
int value_count;

hipError_t run_in_range(const char* name, void (*kernel)(int*, int)) {
    roctxRangePush(name);
    kernel<<<(value_count + WORKGROUP - 1) / WORKGROUP, WORKGROUP>>>(device_values, value_count);
    hipError_t status = hipGetLastError();
    if (status == hipSuccess) status = hipDeviceSynchronize();
    roctxRangePop();
    return status;
}

}  // namespace

extern "C" int upload(const int* values, int count) {
    value_count = count;
    hipError_t status = hipMalloc(&device_values, count * sizeof(int));
    if (status != hipSuccess) return status;
    return hipMemcpy(device_values, values, count * sizeof(int), hipMemcpyHostToDevice);
}

extern "C" int double_all() { return run_in_range("c double", double_values); }

extern "C" int increment_all() { return run_in_range("c increment", increment_values); }

extern "C" int download(int* values) {
    hipError_t status =
        hipMemcpy(values, device_values, value_count * sizeof(int), hipMemcpyDeviceToHost);
    return status == hipSuccess ? hipFree(device_values) : status;
}
