// Prints the seconds that one push and pop take, and those of two reads of the CPU's counter.
// Usage: ranges COUNT
#include "../../bin/common/check.h"
#include "seconds.h"

#include <x86intrin.h>

int main(int argc, char** argv) {
    const int count = argument(argc, argv, 1, 1'000'000);
    const double floor = seconds([&] {
        for (int i = 0; i < count; ++i) asm volatile("" ::"r"(__rdtsc()), "r"(__rdtsc()));
    });
    const double ranges = seconds([&] {
        for (int i = 0; i < count; ++i) Range range("a range");
    });
    std::printf("%g %g\n", ranges / count, floor / count);
}
