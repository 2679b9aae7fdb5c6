// Benchmarks in hip-tests' manner: a kernel that fills memory, and copies in both directions.
// Each checks its data after it has run.
#include <hip_test_common.hh>
#include <performance_common.hh>
#include <resource_guards.hh>

#include <algorithm>
#include <numeric>
#include <vector>

__global__ void fill(int* data, size_t count, int value) {
    size_t i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) data[i] = value;
}

struct Fill : Benchmark<Fill> {
    void operator()(int* data, size_t count, hipStream_t stream) {
        TIMED_SECTION_STREAM(kTimerTypeEvent, stream) {
            fill<<<(count + 255) / 256, 256, 0, stream>>>(data, count, current() + 1);
        }
        HIP_CHECK(hipGetLastError());
    }
};

TEST_CASE("fill") {
    const auto type = GENERATE(LinearAllocs::hipMalloc, LinearAllocs::hipHostMalloc);
    const size_t bytes = GENERATE(4_KB, 64_KB);
    LinearAllocGuard<int> data(type, bytes);
    const StreamGuard stream(Streams::created);
    std::vector<int> found(bytes / sizeof(int));

    Fill benchmark;
    benchmark.AddSectionName(GetAllocationSectionName(type));
    benchmark.AddSectionName(std::to_string(bytes));
    benchmark.SetBytes(bytes);
    benchmark.Run(data.ptr(), found.size(), stream.stream());

    HIP_CHECK(hipMemcpy(found.data(), data.ptr(), bytes, hipMemcpyDefault));
    const int last = benchmark.iterations();
    REQUIRE(std::all_of(found.begin(), found.end(), [&](int value) { return value == last; }));
}

struct RoundTrip : Benchmark<RoundTrip> {
    void operator()(const int* from, int* device, int* to, size_t bytes) {
        TIMED_SECTION(kTimerTypeCpu) { HIP_CHECK(hipMemcpy(device, from, bytes, hipMemcpyDefault)); }
        std::fill_n(to, bytes / sizeof(int), -1);
        TIMED_SECTION(kTimerTypeCpu) { HIP_CHECK(hipMemcpy(to, device, bytes, hipMemcpyDefault)); }
    }
};

TEST_CASE("round-trip") {
    const size_t bytes = 16_KB;
    std::vector<int> values(bytes / sizeof(int));
    std::iota(values.begin(), values.end(), 0);
    LinearAllocGuard<int> device(LinearAllocs::hipMalloc, bytes), back;

    RoundTrip benchmark;
    SECTION("pageable") {
        back = LinearAllocGuard<int>(LinearAllocs::malloc, bytes);
        benchmark.AddSectionName("pageable");
    }
    SECTION("registered") {
        back = LinearAllocGuard<int>(LinearAllocs::mallocAndRegister, bytes);
        benchmark.AddSectionName("registered");
    }
    benchmark.Run(values.data(), device.ptr(), back.host_ptr(), bytes);
    REQUIRE(std::equal(values.begin(), values.end(), back.host_ptr()));
}
