// A kernel whose every result is wrong.
#include "../../../../bin/common/check.h"

__global__ void number(unsigned* out) { out[thread_index()] = thread_index() + 1; }

int main() {
    DeviceArray<unsigned> out(4096);
    number<<<16, 256>>>(out.data);
    finish_kernels();
    Check check;
    check.each("out", out.download(), [](unsigned i) { return i; });
    return check.verdict();
}
