// Captures two kernels, whose order matters, into a graph and replays it.
// Usage: graph [REPLAYS]
#include "../common/check.h"

constexpr unsigned COUNT = 4096;

__global__ void multiply(unsigned* values, unsigned factor) { values[thread_index()] *= factor; }

__global__ void add(unsigned* values, unsigned term) { values[thread_index()] += term; }

int main(int argc, char** argv) {
    const int replays = argument(argc, argv, 1, 5);
    DeviceArray values(generate(COUNT, scramble));
    hipStream_t stream;
    hipGraph_t graph;
    hipGraphExec_t executable;
    HIP_CHECK(hipStreamCreate(&stream));
    {
        Range range("capture");
        HIP_CHECK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
        multiply<<<blocks(COUNT, 256), 256, 0, stream>>>(values.data, 3);
        add<<<blocks(COUNT, 256), 256, 0, stream>>>(values.data, 7);
        HIP_CHECK(hipStreamEndCapture(stream, &graph));
        HIP_CHECK(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
    }
    for (int replay = 0; replay < replays; ++replay) {
        Range range("replay");
        HIP_CHECK(hipGraphLaunch(executable, stream));
        HIP_CHECK(hipStreamSynchronize(stream));
    }

    Check check;
    check.each("values", values.download(), [&](size_t i) {
        unsigned value = scramble(i);
        for (int replay = 0; replay < replays; ++replay) value = value * 3 + 7;
        return value;
    });

    HIP_CHECK(hipGraphExecDestroy(executable));
    HIP_CHECK(hipGraphDestroy(graph));
    HIP_CHECK(hipStreamDestroy(stream));
    return check.verdict();
}
