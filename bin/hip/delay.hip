// A kernel that waits until the device's own clock has advanced by 30 ms.
#include "../common/check.h"

__global__ void delay(long long ticks, long long* waited) {
    const long long start = wall_clock64();
    while ((*waited = wall_clock64() - start) < ticks) {
    }
}

int main() {
    int kilohertz = 0;
    HIP_CHECK(hipDeviceGetAttribute(&kilohertz, hipDeviceAttributeWallClockRate, 0));
    const long long ticks = 30ll * kilohertz;
    DeviceArray<long long> waited(1);
    {
        Range range("wait");
        delay<<<1, 1>>>(ticks, waited.data);
        finish_kernels();
    }

    Check check;
    check.that("the kernel waited long enough", ticks > 0 && waited.download()[0] >= ticks);
    return check.verdict();
}
