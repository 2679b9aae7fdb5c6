// Each kind of copy and fill, in a range of its own. There is no kernel of ours.
#include "../common/check.h"

#include <algorithm>

constexpr size_t COUNT = 256 * 1024, BYTES = COUNT * sizeof(unsigned);

void round_trip(Check& check) {
    const auto values = generate(COUNT, scramble);
    std::vector<unsigned> back(COUNT);
    DeviceArray<unsigned> first(COUNT), second(COUNT);
    {
        Range range("host to device");
        HIP_CHECK(hipMemcpy(first.data, values.data(), BYTES, hipMemcpyHostToDevice));
    }
    {
        Range range("device to device");
        HIP_CHECK(hipMemcpy(second.data, first.data, BYTES, hipMemcpyDeviceToDevice));
        HIP_CHECK(hipDeviceSynchronize());
    }
    {
        Range range("device to host");
        HIP_CHECK(hipMemcpy(back.data(), second.data, BYTES, hipMemcpyDeviceToHost));
    }
    check.each("round trip", back, scramble);
}

void fill(Check& check) {
    // The second fill begins and ends inside a word.
    constexpr size_t START = 3, LENGTH = 10'002;
    DeviceArray<unsigned char> bytes(16'384);
    {
        Range range("memset");
        HIP_CHECK(hipMemset(bytes.data, 0x11, bytes.count));
        HIP_CHECK(hipMemset(bytes.data + START, 0xee, LENGTH));
        HIP_CHECK(hipDeviceSynchronize());
    }
    check.each("memset", bytes.download(),
               [](size_t i) { return i >= START && i < START + LENGTH ? 0xee : 0x11; });
}

void pinned(Check& check) {
    auto value_at = [](size_t i) { return ~scramble(i); };
    unsigned *out, *back;
    HIP_CHECK(hipHostMalloc(&out, BYTES));
    HIP_CHECK(hipHostMalloc(&back, BYTES));
    for (size_t i = 0; i < COUNT; ++i) out[i] = value_at(i);
    std::fill_n(back, COUNT, 0);
    DeviceArray<unsigned> device(COUNT);
    hipStream_t stream;
    HIP_CHECK(hipStreamCreate(&stream));
    {
        Range range("pinned async");
        HIP_CHECK(hipMemcpyAsync(device.data, out, BYTES, hipMemcpyHostToDevice, stream));
        HIP_CHECK(hipMemcpyAsync(back, device.data, BYTES, hipMemcpyDeviceToHost, stream));
        HIP_CHECK(hipStreamSynchronize(stream));
    }
    check.each("pinned async", std::vector<unsigned>(back, back + COUNT), value_at);
    HIP_CHECK(hipStreamDestroy(stream));
    HIP_CHECK(hipHostFree(out));
    HIP_CHECK(hipHostFree(back));
}

// Sends the left part of each row of a matrix to pitched memory, and fetches it without gaps.
void pitched(Check& check) {
    constexpr size_t ROWS = 20, COLUMNS = 50, KEPT = 37, WORD = sizeof(unsigned);
    const auto matrix = generate(ROWS * COLUMNS, scramble);
    std::vector<unsigned> back(ROWS * KEPT);
    void* device;
    size_t pitch;
    HIP_CHECK(hipMallocPitch(&device, &pitch, KEPT * WORD, ROWS));
    {
        Range range("2D");
        HIP_CHECK(hipMemcpy2D(device, pitch, matrix.data(), COLUMNS * WORD, KEPT * WORD, ROWS,
                              hipMemcpyHostToDevice));
        HIP_CHECK(hipMemcpy2D(back.data(), KEPT * WORD, device, pitch, KEPT * WORD, ROWS,
                              hipMemcpyDeviceToHost));
    }
    check.each("2D", back, [&](size_t i) { return matrix[i / KEPT * COLUMNS + i % KEPT]; });
    HIP_CHECK(hipFree(device));
}

int main() {
    Check check;
    round_trip(check);
    fill(check);
    pinned(check);
    pitched(check);
    return check.verdict();
}
