// Device memory is counted, and runs out.
#pragma once

#include "features.h"

inline size_t free_memory(int device) {
    size_t free, total;
    HIP_CHECK(hipSetDevice(device));
    HIP_CHECK(hipMemGetInfo(&free, &total));
    return free;
}

inline void exhaustion(Check& check) {
    // Two such blocks fit, and a third does not.
    size_t before = free_memory(0), size = before / 5 * 2;
    void *first, *second, *third;
    HIP_CHECK(hipMalloc(&first, size));
    HIP_CHECK(hipMalloc(&second, size));
    check.that("both blocks are counted", free_memory(0) <= before - 2 * size);
    check.that("a third is refused", hipMalloc(&third, size) == hipErrorOutOfMemory);
    check.that("the refusal is the last error", hipGetLastError() == hipErrorOutOfMemory);
    HIP_CHECK(hipFree(first));
    HIP_CHECK(hipMalloc(&third, size));
    HIP_CHECK(hipFree(second));
    HIP_CHECK(hipFree(third));
    check.that("the memory is given back", free_memory(0) > before - size);
    launch(check);
}
