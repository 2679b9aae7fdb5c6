// The least that a HIP program can do with a GPU: it asks what the device is.
#include "../../bin/common/check.h"

int main() {
    hipDeviceProp_t properties;
    HIP_CHECK(hipGetDeviceProperties(&properties, 0));
    return properties.multiProcessorCount > 0 ? 0 : 1;
}
