// Prints the seconds that one push and pop take, and those of two reads of the CPU's counter;
// then its own peak of resident memory in KiB.
// With two threads, each makes COUNT ranges, and the figures are those of the worse one.
// Usage: ranges COUNT [THREADS]
#include "../../bin/common/check.h"
#include "seconds.h"

#include <pthread.h>
#include <x86intrin.h>

#include <fstream>
#include <future>
#include <string>

// Not from getrusage, which counts the program that ran before the exec too.
static long peak_kib() {
    std::ifstream status("/proc/self/status");
    for (std::string word; status >> word;) {
        if (long kib; word == "VmHWM:" && status >> kib) return kib;
    }
    return 0;
}

int main(int argc, char** argv) {
    const int count = argument(argc, argv, 1, 1'000'000), threads = argument(argc, argv, 2, 1, 2);
    pthread_barrier_t together;
    pthread_barrier_init(&together, nullptr, threads);
    auto measure = [&] {
        pthread_barrier_wait(&together);
        const double floor = seconds([&] {
            for (int i = 0; i < count; ++i) asm volatile("" ::"r"(__rdtsc()), "r"(__rdtsc()));
        });
        pthread_barrier_wait(&together);
        const double ranges = seconds([&] {
            for (int i = 0; i < count; ++i) Range range("a range");
        });
        return std::pair(ranges / count, floor / count);
    };
    auto other = std::async(threads == 2 ? std::launch::async : std::launch::deferred, measure);
    const auto a = measure(), b = threads == 2 ? other.get() : a;
    const auto worse = a.first / a.second > b.first / b.second ? a : b;
    std::printf("%g %g %ld\n", worse.first, worse.second, peak_kib());
}
