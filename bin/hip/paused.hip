// Three kernels, of which the second runs while the profiler is paused. The result needs all three.
#include "../common/check.h"

constexpr unsigned COUNT = 1024;

__global__ void before_pause(unsigned* values) { values[thread_index()] = thread_index(); }

__global__ void during_pause(unsigned* values) { values[thread_index()] *= 10; }

__global__ void after_pause(unsigned* values) { values[thread_index()] += 1; }

void run(const char* name, void (*kernel)(unsigned*), unsigned* values) {
    Range range(name);
    kernel<<<blocks(COUNT, 256), 256>>>(values);
    finish_kernels();
}

int main() {
    DeviceArray<unsigned> values(COUNT);
    run("before", before_pause, values.data);
    {
        Pause pause;
        run("hidden", during_pause, values.data);
    }
    run("after", after_pause, values.data);

    Check check;
    check.each("values", values.download(), [](unsigned i) { return 10 * i + 1; });
    return check.verdict();
}
