// Code that needs a stack or the host: recursion, calls through pointers, a private array, printf.
#include "../common/check.h"

constexpr unsigned COUNT = 256;

__host__ __device__ __attribute__((noinline)) unsigned fibonacci(unsigned n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

// Neighbouring lanes recurse to different depths.
__global__ void recurse(unsigned* out) { out[thread_index()] = fibonacci(thread_index() % 10); }

__host__ __device__ unsigned twice(unsigned x) { return 2 * x; }
__host__ __device__ unsigned square(unsigned x) { return x * x; }
__device__ unsigned (*functions[])(unsigned) = {twice, square};

__global__ void call_indirectly(unsigned* out) {
    out[thread_index()] = functions[thread_index() % 2](thread_index());
}

// The array is too large for registers and indexed by data, so it lives in scratch memory.
__host__ __device__ unsigned walk(unsigned seed) {
    constexpr unsigned SIZE = 100;
    unsigned table[SIZE], at = seed;
    for (unsigned i = 0; i < SIZE; ++i) table[i] = seed * 31 + i * i;
    for (unsigned step = 0; step < SIZE; ++step) at = table[at % SIZE] += at + step;
    return at;
}

__global__ void use_scratch(unsigned* out) { out[thread_index()] = walk(thread_index()); }

__global__ void greet(unsigned* out) {
    if (thread_index() % 128 == 0) printf("hello from thread %u: %.2f\n", thread_index(), 1.5);
    out[thread_index()] = ~thread_index();
}

template <typename Expected>
void run(Check& check, const char* name, void (*kernel)(unsigned*), Expected expected) {
    Range range(name);
    DeviceArray<unsigned> out(COUNT);
    kernel<<<blocks(COUNT, 128), 128>>>(out.data);
    finish_kernels();
    check.each(name, out.download(), expected);
}

int main() {
    Check check;
    run(check, "recursion", recurse, [](unsigned i) { return fibonacci(i % 10); });
    run(check, "indirect", call_indirectly, [](unsigned i) { return i % 2 ? square(i) : twice(i); });
    run(check, "scratch", use_scratch, [](unsigned i) { return walk(i); });
    run(check, "printf", greet, [](unsigned i) { return ~i; });
    return check.verdict();
}
