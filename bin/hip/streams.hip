// Two streams each fill an array; a third waits for both through events and combines them.
#include "../common/check.h"

constexpr unsigned COUNT = 64 * 1024;

__global__ void produce(unsigned factor, unsigned* out) {
    out[thread_index()] = factor * thread_index();
}

__global__ void combine(const unsigned* a, const unsigned* b, unsigned* out) {
    out[thread_index()] = a[thread_index()] ^ b[thread_index()];
}

int main() {
    DeviceArray<unsigned> a(COUNT), b(COUNT), result(COUNT);
    hipStream_t left, right, last;
    hipEvent_t start, left_done, right_done, end;
    for (auto* stream : {&left, &right, &last})
        HIP_CHECK(hipStreamCreateWithFlags(stream, hipStreamNonBlocking));
    for (auto* event : {&start, &left_done, &right_done, &end}) HIP_CHECK(hipEventCreate(event));

    {
        Range range("fork");
        HIP_CHECK(hipEventRecord(start, left));
        produce<<<blocks(COUNT, 256), 256, 0, left>>>(3, a.data);
        HIP_CHECK(hipEventRecord(left_done, left));
        produce<<<blocks(COUNT, 256), 256, 0, right>>>(5, b.data);
        HIP_CHECK(hipEventRecord(right_done, right));
    }
    {
        Range range("join");
        HIP_CHECK(hipStreamWaitEvent(last, left_done, 0));
        HIP_CHECK(hipStreamWaitEvent(last, right_done, 0));
        combine<<<blocks(COUNT, 256), 256, 0, last>>>(a.data, b.data, result.data);
        HIP_CHECK(hipGetLastError());
        HIP_CHECK(hipEventRecord(end, last));
        HIP_CHECK(hipEventSynchronize(end));
    }

    Check check;
    float milliseconds = 0;
    HIP_CHECK(hipEventElapsedTime(&milliseconds, start, end));
    check.that("the last event is later than the first", milliseconds > 0);
    check.each("result", result.download(), [](unsigned i) { return 3 * i ^ 5 * i; });

    for (auto event : {start, left_done, right_done, end}) HIP_CHECK(hipEventDestroy(event));
    for (auto stream : {left, right, last}) HIP_CHECK(hipStreamDestroy(stream));
    return check.verdict();
}
