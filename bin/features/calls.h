// Code that needs a stack, and code that needs the host: printf, assert, malloc and new.
#pragma once

#include <cassert>

#include "features.h"

#define CALLED __host__ __device__ __attribute__((noinline))

// HIP gives a stack of unknown depth 1 KiB, which recursion and unoptimised `malloc` overrun.
inline void enlarge_stack() { HIP_CHECK(hipDeviceSetLimit(hipLimitStackSize, 8192)); }

// Each level keeps an array on the stack, and lends it to the next.
CALLED unsigned descend(unsigned depth, const unsigned* above) {
    unsigned own[5];
    for (unsigned i = 0; i < 5; ++i) own[i] = above[(i + depth) % 5] * 3 + i;
    return depth == 0 ? own[above[0] % 5] : descend(depth - 1, own) ^ own[depth % 5];
}

// Too large for registers, as an argument and as a result.
struct Record {
    unsigned char bytes[7];
    short shorts[9];
    double doubles[20];
};

CALLED Record revised(Record record, unsigned i) {
    record.bytes[i % 7] += i, record.shorts[i % 9] -= i, record.doubles[i % 20] += 0.5;
    return record;
}

CALLED unsigned halved(unsigned x) { return x / 2; }
CALLED unsigned by_seven(unsigned x) { return x % 7; }
CALLED unsigned set_bits(unsigned x) { return __builtin_popcount(x); }

struct Shape {
    __host__ __device__ virtual unsigned area(unsigned size) const = 0;
};
struct Square : Shape {
    __host__ __device__ unsigned area(unsigned size) const override { return size * size; }
};
struct Triangle : Shape {
    __host__ __device__ unsigned area(unsigned size) const override { return size * size / 2; }
};

CALLED unsigned area_of(const Shape& shape, unsigned size) { return shape.area(size); }

inline void calls(Check& check) {
    enlarge_stack();
    compare(check, "recursion", [] __host__ __device__(unsigned i) {
        unsigned first[5] = {i, noise(i), 2, 3, 4};
        return descend(i % 9, first);
    });
    compare(check, "large arguments", [] __host__ __device__(unsigned i) {
        Record record = revised(revised(Record{}, i), noise(i));
        return record.bytes[i % 7] + record.shorts[i % 9] + record.doubles[noise(i) % 20];
    });
    compare(check, "function pointers", [] __host__ __device__(unsigned i) {
        unsigned (*volatile functions[])(unsigned) = {halved, by_seven, set_bits};
        return functions[noise(i) % 3](noise(i));
    });
    compare(check, "virtual functions", [] __host__ __device__(unsigned i) {
        Square square;
        Triangle triangle;
        const Shape* shapes[] = {&square, &triangle};
        return area_of(*shapes[i % 3 % 2], i);
    });
}

// Blocks of several sizes outlive the kernel that took them.
__global__ void take_blocks(unsigned** blocks) {
    unsigned i = thread_index(), length = 1 + i % 4 * 10;
    blocks[i] = i % 2 ? new unsigned[length] : static_cast<unsigned*>(malloc(4 * length));
    for (unsigned n = 0; n < length; ++n) blocks[i][n] = i + n;
}

inline void heap(Check& check) {
    enlarge_stack();
    DeviceArray<unsigned*> blocks(COUNT);
    take_blocks<<<COUNT / GROUP, GROUP>>>(blocks.data);
    compare(
        check, "blocks",
        [blocks = blocks.data] __device__(unsigned i) {
            unsigned sum = 0;
            for (unsigned n = 0; n <= i % 4 * 10; ++n) sum += blocks[i][n];
            i % 2 ? delete[] blocks[i] : free(blocks[i]);
            return sum;
        },
        [](unsigned i) { return (1 + i % 4 * 10) * (i + i % 4 * 5); });
}

__global__ void report(unsigned limit) {
    unsigned i = thread_index();
    assert(i < limit);
    if (i % 100 == 33) printf("%s %u: %5.2f %#llx %c\n", "item", i, i / 8.0, 1ull * i << 32, 'a' + i / 100);
}

// What these two print is for the caller to check.
inline void printing(Check&) {
    report<<<COUNT / GROUP, GROUP>>>(COUNT);
    finish_kernels();
}

inline void failed_assertion(Check& check) {
    report<<<1, 2>>>(1);
    finish_kernels();
    check.that("the assertion ends the program", false);
}
