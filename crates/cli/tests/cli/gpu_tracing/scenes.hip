// Small situations for the tracer, chosen by the first argument. Each exits 0 if it saw what an
// untraced run sees.
#include <hip/hip_ext.h>
#include <hip/hip_runtime.h>
#include <rocprofiler-sdk-roctx/roctx.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <map>
#include <string>
#include <thread>
#include <vector>

#define EXPECT(condition) \
    if (!(condition)) fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)
#define OK(call) EXPECT((call) == hipSuccess)

__global__ void step(unsigned* value, unsigned digit) { *value = *value * 10 + digit; }
__global__ void shown() {}
__global__ void hidden() {}
__global__ void hold(int* gate) {
    while (!__hip_atomic_load(gate, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_SYSTEM)) __builtin_amdgcn_s_sleep(100);
}
__global__ void roomy(int* out, int index) {
    __shared__ volatile int shared[64];
    volatile int own[32];
    own[index] = shared[index] = 1;
    *out = own[index] + shared[index];
}

template <class T> T* pinned(size_t count = 1) {
    T* memory;
    OK(hipHostMalloc(&memory, count * sizeof(T)));
    memset(memory, 0, count * sizeof(T));
    return memory;
}

hipStream_t new_stream() {
    hipStream_t stream;
    OK(hipStreamCreate(&stream));
    return stream;
}

void shapes() {
    hipStream_t first = new_stream(), second = new_stream();
    roomy<<<dim3(2, 3, 4), dim3(8, 2, 1), 128, second>>>(pinned<int>(), 3);
    shown<<<1, 1>>>();
    OK(hipDeviceSynchronize());
    OK(hipStreamDestroy(first));
    shown<<<1, 1, 0, new_stream()>>>();
}

void copies() {
    const size_t bytes = 1 << 20;
    char *device, *in = pinned<char>(bytes), *out = pinned<char>(bytes);
    hipStream_t stream = new_stream();
    hipEvent_t before, after;
    float elapsed;
    OK(hipEventCreate(&before));
    OK(hipEventCreate(&after));
    OK(hipMalloc(&device, bytes));
    memset(in, 7, bytes);
    OK(hipEventRecord(before, stream));
    OK(hipMemcpyAsync(device, in, bytes, hipMemcpyHostToDevice, stream));
    OK(hipEventRecord(after, stream));
    OK(hipEventSynchronize(after));
    OK(hipEventElapsedTime(&elapsed, before, after));
    EXPECT(elapsed > 0 && elapsed < 60'000);
    OK(hipMemcpy2D(out, 512, device, 1024, 256, 128, hipMemcpyDeviceToHost));
    EXPECT(out[255] == 7 && out[256] == 0 && out[127 * 512] == 7);
}

// The second event is the dispatch's own signal, which the tracer has to complete in its turn.
void timed() {
    hipEvent_t start, stop;
    float elapsed;
    int* gate = pinned<int>();
    OK(hipEventCreate(&start));
    OK(hipEventCreate(&stop));
    hipExtLaunchKernelGGL(hold, dim3(1), dim3(1), 0, 0, start, stop, 0, gate);
    usleep(30'000);
    EXPECT(hipEventQuery(stop) == hipErrorNotReady);
    *gate = 1;
    OK(hipEventSynchronize(stop));
    OK(hipEventElapsedTime(&elapsed, start, stop));
    EXPECT(elapsed < 60'000);
    printf("%.0f\n", elapsed * 1e6);
}

void graph() {
    unsigned* value = pinned<unsigned>();
    hipStream_t stream = new_stream();
    hipGraph_t graph;
    hipGraphExec_t replay;
    OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    step<<<1, 1, 0, stream>>>(value, 1);
    step<<<1, 1, 0, stream>>>(value, 2);
    OK(hipStreamEndCapture(stream, &graph));
    OK(hipGraphInstantiate(&replay, graph, nullptr, nullptr, 0));
    for (int round = 0; round < 3; round++) OK(hipGraphLaunch(replay, stream));
    OK(hipStreamSynchronize(stream));
    EXPECT(*value == 121212);
}

// More streams than hardware queues, so that threads share a doorbell.
void threads() {
    std::vector<std::thread> all;
    for (int width = 1; width <= 6; width++)
        all.emplace_back([width] {
            for (int round = 0; round < 100; round++) shown<<<1, width, 0, hipStreamPerThread>>>();
            OK(hipStreamSynchronize(hipStreamPerThread));
        });
    for (auto& thread : all) thread.join();
}

// Overfills the device's queue, so that the last packets pass long after their launch.
void backlog() {
    int* gate = pinned<int>();
    hold<<<1, 1>>>(gate);
    for (int round = 0; round < 70; round++) shown<<<1, 1>>>();
    roctxProfilerPause(0);
    hidden<<<1, 1>>>();
    roctxProfilerResume(0);
    shown<<<1, 1>>>();
    roctxProfilerPause(0);
    *gate = 1;
    OK(hipDeviceSynchronize());
}

void pending() {
    int* gate = pinned<int>();
    hold<<<1, 1>>>(gate);
    std::thread([gate] { usleep(100'000), *gate = 1; }).detach();
}

void abrupt() {
    shown<<<1, 1>>>();
    OK(hipDeviceSynchronize());
    hold<<<1, 1>>>(pinned<int>());
    _exit(0);
}

void forked() {
    int* gate = pinned<int>();
    hold<<<1, 1>>>(gate);
    if (fork() == 0) _exit(hipPeekAtLastError());
    int status;
    EXPECT(wait(&status) > 0 && status == 0);
    *gate = 1;
}

// Prints the address of its memory.
void described() {
    roctxNameOsThread("driver");
    roctxNameHipDevice("left", 0);
    new_stream();
    hipStream_t stream = new_stream();
    roctxNameHipStream("uploads", stream);
    int* device;
    OK(hipMalloc(&device, 3 << 20));
    OK(hipMemsetAsync(device, -1, 12, stream));
    OK(hipMemcpyAsync(device, pinned<int>(), 4, hipMemcpyHostToDevice, stream));
    roomy<<<dim3(2, 3, 4), dim3(8, 2, 1), 128, stream>>>(device, 3);
    OK(hipFree(device));
    printf("%p\n", device);
}

int main(int, char** arguments) {
    const std::map<std::string, void (*)()> scenes{
        {"shapes", shapes},   {"copies", copies},   {"timed", timed},
        {"graph", graph},     {"threads", threads}, {"backlog", backlog},
        {"pending", pending}, {"abrupt", abrupt},   {"forked", forked},
        {"described", described},
    };
    scenes.at(arguments[1])();
}
