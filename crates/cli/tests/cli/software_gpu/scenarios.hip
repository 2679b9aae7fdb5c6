// Runs the scenarios that its arguments name, and prints a line for each.
#include <hip/hip_runtime.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <map>
#include <string>

#define CHECK(call)                                                    \
    if (hipError_t error = (call)) {                                   \
        fprintf(stderr, "%s: %s\n", #call, hipGetErrorName(error));    \
        exit(1);                                                       \
    }

namespace demo {
template <class T> __global__ void store(T *to, T value) { to[threadIdx.x] = value; }
__global__ void undecodable() { asm volatile(".long 0xffffffff"); }
__global__ void insist(int answer) { assert(answer == 42); }
__global__ void await(volatile int *flag) { while (*flag == 0) {} }
__global__ void greet() { printf("hello from the GPU\n"); }
}  // namespace demo

static int *device_zero() {
    int *value;
    CHECK(hipMalloc(&value, sizeof *value));
    CHECK(hipMemset(value, 0, sizeof *value));
    CHECK(hipDeviceSynchronize());
    return value;
}

static int fetch(const int *device) {
    int value;
    CHECK(hipMemcpy(&value, device, sizeof value, hipMemcpyDeviceToHost));
    return value;
}

static void query() {
    hipDeviceProp_t device;
    CHECK(hipGetDeviceProperties(&device, 0));
    printf("%s with %d units\n", device.gcnArchName, device.multiProcessorCount);
}

// Like most programs, it does not check its launch.
static void kernel() {
    int *value = device_zero();
    demo::store<<<1, 1>>>(value, 7);
    printf("stored %d\n", fetch(value));
}

static void memory() {
    size_t before, during, after, total;
    void *first, *second;
    CHECK(hipMemGetInfo(&before, &total));
    CHECK(hipMalloc(&first, 100ull << 30));
    CHECK(hipMemGetInfo(&during, &total));
    hipError_t refusal = hipMalloc(&second, 100ull << 30);
    CHECK(hipFree(first));
    CHECK(hipMemGetInfo(&after, &total));
    printf("took %zu GiB, then %s, gave back %zu GiB\n", (before - during) >> 30, hipGetErrorName(refusal),
           (after - during) >> 30);
}

static void streams() {
    int *flag = device_zero();
    hipStream_t waiting, releasing;
    CHECK(hipStreamCreateWithFlags(&waiting, hipStreamNonBlocking));
    CHECK(hipStreamCreateWithFlags(&releasing, hipStreamNonBlocking));
    demo::await<<<1, 1, 0, waiting>>>(flag);
    demo::store<<<1, 1, 0, releasing>>>(flag, 1);
    CHECK(hipDeviceSynchronize());
    printf("released by %d\n", fetch(flag));
}

// The first device's kernel is given the second's memory.
static void trespass() {
    CHECK(hipSetDevice(1));
    int *theirs = device_zero();
    CHECK(hipSetDevice(0));
    demo::store<<<1, 1>>>(theirs, 7);
    CHECK(hipDeviceSynchronize());
    printf("stored %d\n", fetch(theirs));
}

static void count() {
    int devices;
    CHECK(hipGetDeviceCount(&devices));
    printf("%d devices\n", devices);
}

static void in_child(void (*act)()) {
    fflush(stdout);
    if (fork() == 0) {
        act();
        printf("child done\n");
        exit(5);
    }
    int status;
    wait(&status);
    printf("child exited with %d\n", WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status));
}

int main(int argc, char **argv) {
    const std::map<std::string, void (*)()> scenarios = {
        {"query", query},
        {"count", count},
        {"trespass", trespass},
        {"befriend", [] { CHECK(hipDeviceEnablePeerAccess(1, 0)); }},
        {"kernel", kernel},
        {"memory", memory},
        {"streams", streams},
        {"wild", [] { demo::store<<<1, 1>>>((float *)0x7000, 1.0f); }},
        {"undecodable", [] { demo::undecodable<<<1, 1>>>(); }},
        {"assert", [] { demo::insist<<<1, 1>>>(41); }},
        {"greet", [] { demo::greet<<<1, 1>>>(); }},
        {"endless", [] { demo::await<<<1, 1>>>(device_zero()); }},
        {"wait", [] { CHECK(hipDeviceSynchronize()); }},
        {"fork", [] { in_child([] {}); }},
        {"fork-and-launch", [] { in_child(kernel); }},
        {"module", [] {
             hipModule_t module;
             CHECK(hipModuleLoad(&module, "module.co"));
             printf("loaded\n");
         }},
    };
    for (int i = 1; i < argc; i++) scenarios.at(argv[i])();
}
